use leptos::prelude::*;

use crate::chat::chart::{Chart, Stretch};

const LEGEND: [(&str, &str); 5] = [
    ("waiting", "Waiting"),
    ("thinking", "Thinking"),
    ("reading", "Reading"),
    ("starved", "Nothing to read"),
    ("stall", "Stall"),
];

/// What the person went through, above what the network delivered.
#[component]
pub fn Timeline(chart: Memo<Chart>) -> impl IntoView {
    let lane = move |stretches: fn(&Chart) -> &[Stretch]| {
        move || {
            let chart = chart.read();
            let draw = |stretch: &Stretch| view! { <i class=stretch.kind style=chart.place(stretch.from_ms, stretch.to_ms)></i> };
            stretches(&chart).iter().map(draw).collect_view()
        }
    };
    let axis = move || {
        let chart = chart.read();
        chart
            .axis()
            .into_iter()
            .map(|(ms, label)| view! { <span style=chart.place(ms, ms)>{label}</span> })
            .collect_view()
    };
    view! {
        <div class="timeline" role="img" aria-label="Timeline of the answer. Its figures follow.">
            <span>"You"</span>
            <div class="lane person">{lane(|chart| &chart.person)}</div>
            <span>"Stream"</span>
            <div class="lane stream">{lane(|chart| &chart.stream)}</div>
            <div class="axis">{axis}</div>
            <div class="legend">{LEGEND.map(|(kind, label)| view! { <span><i class=kind></i>{label}</span> })}</div>
        </div>
    }
}
