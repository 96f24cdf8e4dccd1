use leptos::prelude::*;

use crate::page::{prefers, recall, remember};
use crate::route::Page;

const THEME_KEY: &str = "firstink.theme";

/// The name, the pages and the switch for the theme.
#[component]
pub fn Masthead(
    pages: &'static [Page],
    page: Memo<Page>,
    /// A voter gets no link to the lab, because the lab would name the strategies.
    is_voter: Memo<bool>,
) -> impl IntoView {
    let link = move |&to: &Page| {
        view! { <a href=to.path() aria-current=move || (page.get() == to).then_some("page")>{to.title()}</a> }
    };
    view! {
        <header class="masthead">
            <h1>"firstink"</h1>
            <Show when=move || !is_voter.get()>
                <nav aria-label="Pages">{pages.iter().map(link).collect_view()}</nav>
            </Show>
            <button class="theme" aria-label="Switch between light and dark" title="Light or dark" on:click=use_theme()></button>
        </header>
    }
}

/// Applies the theme that was chosen, if any, and returns the click handler that switches it.
fn use_theme<E>() -> impl Fn(E) {
    let chosen = RwSignal::new(recall(THEME_KEY));
    Effect::new(move || {
        if let Some(theme) = chosen.get()
            && let Some(root) = document().document_element()
        {
            let _ = root.set_attribute("data-theme", &theme);
        }
    });
    move |_| {
        let is_dark = match chosen.get() {
            Some(theme) => theme == "dark",
            None => prefers("(prefers-color-scheme: dark)"),
        };
        let other = if is_dark { "light" } else { "dark" };
        remember(THEME_KEY, other);
        chosen.set(Some(other.into()));
    }
}
