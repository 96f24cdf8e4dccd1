use firstink_core::Record;
use leptos::prelude::*;

use super::timeline::ChatTimeline;
use crate::chat::chart::Chart;
use crate::chat::figures::{self, FigureRow};
use firstink_www::replay_link::replay_link;

/// What the kit measured of the latest answer.
#[component]
pub fn Measurement(record: Signal<Option<Record>>) -> impl IntoView {
    let headline = Memo::new(move |_| figures::headline(record.read().as_ref()));
    let chart = Memo::new(move |_| Chart::of(&record.get().unwrap_or_default()));
    let replay = Memo::new(move |_| match &*record.read() {
        Some(record) if record.outcome().is_some() => replay_link(record),
        _ => None,
    });
    let list = move |figures: fn(&Record) -> Vec<FigureRow>| {
        let rows = Memo::new(move |_| figures(&record.get().unwrap_or_default()));
        move || rows.get().into_iter().map(row).collect_view()
    };
    view! {
        <section class="card measurement">
            <h2>"The wait"</h2>
            <p class="headline">
                <strong>{move || headline.get().figure}</strong>
                <span>{move || headline.get().sentence}</span>
            </p>
            <ChatTimeline chart />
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

fn row(figure: FigureRow) -> impl IntoView {
    let FigureRow {
        label,
        value,
        field,
    } = figure;
    let field = field.name();
    view! { <div data-field=field title=field><dt>{label}</dt><dd>{value}</dd></div> }
}
