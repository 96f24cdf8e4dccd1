use firstink_core::Record;
use leptos::prelude::*;

use super::timeline::Timeline;
use crate::chat::chart::Chart;
use crate::chat::figures::{self, Figure};
use crate::words::UNKNOWN;
use firstink_www::replay_link::replay_link;

/// What the kit measured of the latest answer.
#[component]
pub fn Measurement(record: Signal<Option<Record>>) -> impl IntoView {
    let headline = Memo::new(move |_| {
        record.read().as_ref().map_or(
            (UNKNOWN.into(), "Nothing is measured yet.".into()),
            figures::headline,
        )
    });
    let chart = Memo::new(move |_| Chart::of(&record.get().unwrap_or_default()));
    let replay = Memo::new(move |_| {
        record
            .read()
            .as_ref()
            .filter(|record| record.outcome().is_some())
            .and_then(replay_link)
    });
    let list = move |figures: fn(&Record) -> Vec<Figure>| {
        let rows = Memo::new(move |_| figures(&record.get().unwrap_or_default()));
        move || rows.get().into_iter().map(row).collect_view()
    };
    view! {
        <section class="card measurement">
            <h2>"The wait"</h2>
            <p class="headline">
                <strong>{move || headline.get().0}</strong>
                <span>{move || headline.get().1}</span>
            </p>
            <Timeline chart />
            <div class="figures">
                <div><h3>"From the click to"</h3><dl>{list(figures::waiting)}</dl></div>
                <div><h3>"While reading"</h3><dl>{list(figures::reading)}</dl></div>
            </div>
            <Show when=move || replay.read().is_some()>
                <a class="hint" href=replay>"Replay this rhythm in the lab"</a>
            </Show>
        </section>
    }
}

fn row((label, value, field): Figure) -> impl IntoView {
    view! { <div data-field=field title=field><dt>{label}</dt><dd>{value}</dd></div> }
}
