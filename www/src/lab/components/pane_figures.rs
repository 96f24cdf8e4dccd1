use leptos::prelude::*;

use crate::lab::figures::{FIGURES, Figure, wait_ms, was_hidden};
use crate::lab::play::Player;
use crate::words::{duration, feel};

/// What the kit measured of one pane.
#[component]
pub fn PaneFigures(player: Player, index: usize) -> impl IntoView {
    let [reading, deeper] = player.readings(index);
    let [wait, deeper_wait] =
        [reading, deeper].map(|reading| Memo::new(move |_| wait_ms(reading.read().record())));
    let row = move |figure: &'static Figure| {
        let value = Memo::new(move |_| reading.with(|it| figure.of(it.record(), it.is_final())));
        view! {
            <div data-field=figure.field.name() title=figure.meaning>
                <dt>{figure.label}</dt>
                <dd class:absent=move || value.read().is_err()>{move || value.get().unwrap_or_else(String::from)}</dd>
            </div>
        }
    };
    let caption = Memo::new(move |_| match &*reading.read() {
        reading if was_hidden(reading.record()) => "The tab was hidden. Play again.",
        reading if reading.record().is_none() => "Play at 1× to measure",
        reading if reading.is_final() && reading.was_alone => "to answer, alone",
        _ => "to answer",
    });
    view! {
        <div class="measured" data-final=move || reading.read().is_final()>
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
