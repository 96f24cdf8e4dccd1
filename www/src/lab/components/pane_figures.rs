use leptos::prelude::*;

use crate::lab::figures::{FIGURES, Figure, wait_ms, was_hidden};
use crate::lab::play::{Measurement, Player};
use crate::words::{duration, feel};

/// What the kit measured of one pane.
#[component]
pub fn PaneFigures(player: Player, index: usize) -> impl IntoView {
    let first = player.measurements(index).first;
    let deeper = player.measurements(index).deeper;
    let wait = use_wait_ms(first);
    let deeper_wait = use_wait_ms(deeper);
    let row = move |figure: &'static Figure| {
        let value = Memo::new(move |_| figure.of(&first.read()));
        view! {
            <div data-field=figure.field.name() title=figure.meaning>
                <dt>{figure.label}</dt>
                <dd class:absent=move || value.read().is_err()>{move || value.get().unwrap_or_else(String::from)}</dd>
            </div>
        }
    };
    let caption = Memo::new(move |_| caption_of(&first.read()));
    view! {
        <div class="measured" data-final=move || first.read().is_final()>
            <p class="wait" data-field="wait_ms" title="From the click to the first frame with answer text">
                <strong>{move || duration(wait.get())}</strong>
                <span>{caption}</span>
                {move || wait.get().map(feel).map(|feel| view! { <span class="feel" data-feel=feel>{feel}</span> })}
            </p>
            <dl>
                {FIGURES.iter().map(row).collect_view()}
                <Show when=move || deeper.read().record().is_some()>
                    <div data-field="deeper" title="From the second click to the first frame of the deeper answer">
                        <dt>"The deeper one"</dt>
                        <dd>{move || duration(deeper_wait.get())}</dd>
                    </div>
                </Show>
            </dl>
        </div>
    }
}

fn use_wait_ms(measurement: RwSignal<Measurement>) -> Memo<Option<f64>> {
    Memo::new(move |_| wait_ms(measurement.read().record()))
}

fn caption_of(measurement: &Measurement) -> &'static str {
    if was_hidden(measurement.record()) {
        "The tab was hidden. Play again."
    } else if measurement.record().is_none() {
        "Play at 1× to measure"
    } else if measurement.was_alone() {
        "to answer, alone"
    } else {
        "to answer"
    }
}
