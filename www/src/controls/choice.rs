use leptos::prelude::*;

use super::binding::Binding;

/// A row of buttons, of which at most one is pressed.
#[component]
pub fn Choice<T: Clone + PartialEq + Send + Sync + 'static>(
    label: &'static str,
    /// `choices` for separate pills, or `segments`.
    class: &'static str,
    #[prop(into)] options: Vec<(T, &'static str)>,
    value: Binding<T>,
    /// More buttons for the row.
    #[prop(optional)]
    children: Option<Children>,
) -> impl IntoView {
    let button = move |(option, words): (T, &'static str)| {
        let option = StoredValue::new(option);
        let is_chosen = move || (value.get() == *option.read_value()).to_string();
        view! { <button type="button" value=words aria-pressed=is_chosen on:click=move |_| value.set(option.get_value())>{words}</button> }
    };
    view! {
        <div class=class role="group" aria-label=label>
            {options.into_iter().map(button).collect_view()}
            {children.map(|children| children())}
        </div>
    }
}
