//! The rows of a `.timeline`.

use leptos::prelude::*;

use super::axis::{Axis, Stretch};

/// A name, and stretches of time beside it.
#[component]
pub fn Lane(
    name: &'static str,
    class: &'static str,
    #[prop(into)] axis: Signal<Axis>,
    #[prop(into)] stretches: Signal<Vec<Stretch>>,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    let draw = move |stretch: &Stretch| view! { <i class=stretch.kind style=axis.get().place(stretch.from_ms, stretch.to_ms)></i> };
    view! {
        <span>{name}</span>
        <div class=format!("lane {class}")>
            {children.map(|children| children())}
            {move || stretches.read().iter().map(draw).collect_view()}
        </div>
    }
}

#[component]
pub fn Ruler(#[prop(into)] axis: Signal<Axis>) -> impl IntoView {
    let tick = move |(ms, label)| view! { <span style=axis.get().place(ms, ms)>{label}</span> };
    view! { <div class="axis">{move || axis.get().ticks().into_iter().map(tick).collect_view()}</div> }
}

#[component]
pub fn Legend(
    /// Further classes, each with its meaning.
    #[prop(optional)]
    more: &'static [(&'static str, &'static str)],
) -> impl IntoView {
    let usual = &[
        ("waiting", "Waiting"),
        ("thinking", "Thinking"),
        ("reading", "Reading"),
        ("starved", "Nothing to read"),
        ("stall", "Stall"),
    ];
    let entry = |&(kind, label): &(&'static str, &'static str)| view! { <span><i class=kind></i>{label}</span> };
    view! { <div class="legend">{usual.iter().chain(more).map(entry).collect_view()}</div> }
}
