//! Adds a filter. It searches all values of all labels in the period, however rare.

use firstink_analysis::dashboard::{LabelValue, LabelValues};
use leptos::ev::{FocusEvent, KeyboardEvent, MouseEvent, SubmitEvent};
use leptos::html::{Form, Input};
use leptos::prelude::*;
use wasm_bindgen::JsCast;

use crate::address::{Address, COMPARISON_PARAMETERS, Page, SCOPE};
use crate::feed::{Feed, Repeat};
use crate::parts::{block, hint, reactive};
use crate::session::Session;
use crate::words::thousands;

pub fn label_search(session: Session) -> AnyView {
    let form = NodeRef::<Form>::new();
    let input = NodeRef::<Input>::new();
    let text = RwSignal::new(String::new());
    let is_open = RwSignal::new(false);
    let parameters = Memo::new(move |_| {
        let address = session.address.read().with("search", &text.read());
        is_open
            .get()
            .then(|| address.query(&[SCOPE, &["search"]].concat()))
    });
    let feed = Feed::new(session, "labels", Repeat::Never, parameters);
    let found = feed.figures::<Vec<LabelValues>>();
    let close = move || {
        // The focus may be on a link that is about to go.
        if let Some(input) = input.get_untracked() {
            let _ = input.focus();
        }
        text.set(String::new());
        is_open.set(false);
    };
    // Enter chooses the first result, but it may be pressed before the results have come.
    let wants_first = RwSignal::new(false);
    Effect::new(move || {
        if wants_first.get() && !feed.status.read().is_loading {
            wants_first.set(false);
            if let Some(first) = found.get_untracked().unwrap_or_default().first() {
                let address = session.address.get_untracked();
                address.only(&first.label, &first.values[0].value).open();
                close();
            }
        }
    });
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        wants_first.set(!text.read().is_empty());
    };
    let leave = move |event: FocusEvent| {
        let next = event.related_target();
        let next = next.as_ref().and_then(JsCast::dyn_ref);
        if form
            .get_untracked()
            .is_some_and(|form| !form.contains(next))
        {
            is_open.set(false);
        }
    };
    let escape = move |event: KeyboardEvent| {
        if event.key() == "Escape" {
            close();
        }
    };
    let choose = move |event: MouseEvent| {
        let target: web_sys::Element = event_target(&event);
        if let Ok(Some(_)) = target.closest("a") {
            // The link must still be there when the browser follows it.
            request_animation_frame(close);
        }
    };
    let results = move || {
        let address = session.address();
        Some(match (found.read().as_deref(), feed.problem()) {
            (_, Some(cause)) => hint(&format!("The labels cannot be fetched: {cause}.")),
            (None, _) if feed.status.read().is_loading => hint("Searching…"),
            (None | Some([]), _) => hint("No label of these requests has such a value."),
            (Some(labels), _) => block("", labels.iter().map(|it| values(it, &address)).collect()),
        })
    };
    view! {
        <form class="label-search" role="search" aria-label="Labels" node_ref=form on:submit=submit on:focusout=leave on:keydown=escape>
            <input
                name="search"
                aria-label="Filter by a label"
                placeholder="Filter by a label or its value"
                autocomplete="off"
                spellcheck="false"
                node_ref=input
                bind:value=text
                on:click=move |_| is_open.set(true)
                on:input=move |_| is_open.set(true)
            />
            // Safari gives a link no focus, so a press on one would close the list before the click.
            <div class="found" hidden=move || !is_open.get() on:mousedown=|event| event.prevent_default() on:click=choose>
                {reactive(results)}
            </div>
        </form>
    }
    .into_any()
}

fn values(found: &LabelValues, address: &Address) -> AnyView {
    let label = &found.label;
    let item = |LabelValue { value, count }: &LabelValue| {
        let as_base = (address.page == Page::Explore).then(|| {
            let against = address.without(COMPARISON_PARAMETERS).with("against", &format!("{label}={value}"));
            view! { <a class="base" href=against.href() aria-label=format!("Compare against {label} {value}")>"Compare"</a> }
        });
        view! {
            <li>
                <a href=address.only(label, value).href()>{value.clone()}<span>{thousands(*count as usize)}</span></a>
                {as_base}
            </li>
        }
    };
    view! {
        <ul aria-label=label.clone()>
            <li class="name">{label.clone()}{found.has_more.then_some(" (type to find more)")}</li>
            {found.values.iter().map(item).collect_view()}
        </ul>
    }
    .into_any()
}
