use firstink_core::Field;
use leptos::prelude::*;

use super::pane_letters::PANE_LETTERS;
use crate::lab::figures::wait_ms;
use crate::lab::play::Player;
use crate::lab::timings::Timings;
use crate::timeline::{Axis, since_click};
use crate::words::duration;

/// A pane's row on the timeline: when the kit saw its first feedback and its first text.
#[component]
pub fn PaneMarks(
    player: Player,
    index: usize,
    axis: Memo<Axis>,
    timings: Timings,
) -> impl IntoView {
    let measurement = player.measurements(index).first;
    let feedback_ms =
        Memo::new(move |_| since_click(measurement.read().record()?, Field::FirstFeedbackMs));
    let text_ms = Memo::new(move |_| wait_ms(measurement.read().record()));
    let words = move |what: &str, ms: Option<f64>| {
        let mut words = format!("{what} {}", duration(ms));
        if let Some(share) = timings.share_gone_by(ms?) {
            words += &format!(", when {share} would have left");
        }
        Some(words)
    };
    // A paint can come a little after the stream's end, where the axis ends.
    let place = move |from_ms: f64, to_ms: f64| {
        let axis = axis.get();
        axis.place(from_ms.min(axis.width_ms), to_ms.min(axis.width_ms))
    };
    let mark = move |class: &'static str, ms: Option<f64>| {
        ms.map(|ms| view! { <b class=class style=place(ms, ms)></b> })
    };
    let filled_wait = move || {
        let style = place(feedback_ms.get()?, text_ms.get()?);
        Some(view! { <i style=style></i> })
    };
    view! {
        <span>"Pane " {PANE_LETTERS[index]}</span>
        <div class="marks">
            <div aria-hidden="true">
                {filled_wait}
                {move || mark("feedback", feedback_ms.get())}
                {move || mark("text", text_ms.get())}
            </div>
            <p>
                <span class="feedback">{move || words("First feedback", feedback_ms.get())}</span>
                <span class="text">{move || words("First text", text_ms.get())}</span>
            </p>
        </div>
    }
}
