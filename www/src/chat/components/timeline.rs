use leptos::prelude::*;

use crate::chat::chart::Chart;
use crate::timeline::{Lane, Legend, Ruler};

/// What the person went through, above what the network delivered.
#[component]
pub fn ChatTimeline(chart: Memo<Chart>) -> impl IntoView {
    let axis = Memo::new(move |_| chart.read().axis);
    view! {
        <div class="timeline" role="img" aria-label="Timeline of the answer. Its figures follow.">
            <Lane name="You" class="person" axis stretches=Signal::derive(move || chart.read().person.clone()) />
            <Lane name="Stream" class="stream" axis stretches=Signal::derive(move || chart.read().stream.clone()) />
            <Ruler axis />
            <Legend />
        </div>
    }
}
