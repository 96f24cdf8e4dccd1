use leptos::prelude::*;

use super::pane_marks::PaneMarks;
use crate::controls::{Binding, Slider};
use crate::lab::play::Player;
use crate::lab::plot::{Plot, phases_of};
use crate::lab::setup::Setup;
use crate::lab::stream::{NamedStream, Streams};
use crate::lab::timings::Timings;
use crate::timeline::{Axis, Lane, Legend, Ruler};
use crate::words::duration;

/// A live stream's axis grows by this much at a time.
const LIVE_STEP_MS: f64 = 5_000.0;

/// A finished stream's axis is longer than the stream by this factor.
const AXIS_MARGIN: f64 = 1.02;

/// The stream over time, with a playhead to drag.
#[component]
pub fn LabTimeline(setup: RwSignal<Setup>, player: Player, timings: Timings) -> impl IntoView {
    let pane_count = Memo::new(move |_| setup.read().panes.len());
    let pace = Binding::to(setup).part(Setup::PACE.field);
    let axis = Memo::new(move |_| axis_of(player));
    let plot = Memo::new(move |_| Plot::of(player.streams.read().shared(), axis.get(), pace.get()));
    let lanes = move || {
        let lane = |(index, stream): (usize, &NamedStream)| {
            let mut stretches = phases_of(&stream.script);
            if index == Streams::SHARED {
                stretches.extend_from_slice(&plot.read().starved);
            }
            view! { <Lane name=stream.name class="person" axis stretches /> }
        };
        let streams = player.streams.read();
        streams.all.iter().enumerate().map(lane).collect_view()
    };
    let verdict = move || {
        let starved_ms = plot.read().starved_ms();
        if player.streams.read().shared().answer.is_empty() {
            return String::new();
        }
        describe_starvation(starved_ms)
    };
    view! {
        <section class="card stream-card">
            <header>
                <h2>"The stream"</h2>
                <p class="hint verdict">{verdict}</p>
                <Slider spec=Setup::PACE.spec value=pace />
            </header>
            <div class="timeline">
                <div class="tracks">
                    {lanes}
                    <Lane name="Chunks" class="stream" axis stretches=Signal::derive(move || plot.read().stalls.clone())>
                        <svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">
                            <path class="thinking-ticks" d=move || plot.read().thinking_ticks.clone() />
                            <path class="reading-ticks" d=move || plot.read().answer_ticks.clone() />
                        </svg>
                    </Lane>
                    <Lane name="Text" class="curve" axis stretches=Signal::derive(move || plot.read().starved.clone())>
                        <svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">
                            <path class="arrived" d=move || plot.read().arrived.clone() />
                            <path class="read" d=move || plot.read().read.clone() />
                        </svg>
                    </Lane>
                    <Playhead player axis />
                </div>
                <Ruler axis />
                <Legend more=&[("arrived", "Text arrived"), ("read", "Text read")] />
                <For each=move || 0..pane_count.get() key=|index| *index let:index>
                    <PaneMarks player index axis timings />
                </For>
            </div>
        </section>
    }
}

fn axis_of(player: Player) -> Axis {
    if let Some(end) = player.streams.read().shared().end {
        return Axis::up_to(end.at_ms.max(player.length_ms.get()) * AXIS_MARGIN);
    }
    let steps = (player.at_ms.get() / LIVE_STEP_MS + 1.0).floor();
    Axis::up_to(steps * LIVE_STEP_MS)
}

fn describe_starvation(starved_ms: f64) -> String {
    if starved_ms < 1.0 {
        return "At this pace, the text stays ahead of the reader.".into();
    }
    let time = duration(Some(starved_ms));
    format!("At this pace, the reader runs out of text for {time}.")
}

/// An invisible slider that lies over all lanes, and the line that shows where it is.
#[component]
fn Playhead(player: Player, axis: Memo<Axis>) -> impl IntoView {
    let position_percent = move || axis.get().percent(player.at_ms.get()).min(100.0);
    let time = Memo::new(move |_| format!("{:.1} s", player.at_ms.get() / 1000.0));
    // A screen reader would read out every change of a slider that has the focus.
    let spoken = Memo::new(move |_| {
        if player.is_playing() {
            "playing".into()
        } else {
            time.get()
        }
    });
    let scrub = move |event| {
        let percent: f64 = event_target_value(&event).parse().unwrap_or(0.0);
        player.seek(percent * axis.get().width_ms / 100.0);
    };
    view! {
        <div class="playhead">
            <input type="range" name="position" aria-label="Position" aria-valuetext=spoken step="0.25" prop:value=position_percent on:input=scrub />
            <i aria-hidden="true" style:translate=move || format!("{:.2}%", position_percent())><span>{time}</span></i>
        </div>
    }
}
