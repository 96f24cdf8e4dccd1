//! Says whose records these are, if they are not plainly the collector's.

use leptos::prelude::*;

use crate::address::{Address, Page};
use crate::parts::{block, link, span};
use crate::session::{DataSource, Session};

pub fn source_note(session: Session) -> Option<AnyView> {
    // The filters of one source would mean nothing for another.
    let bare = Address::default().on(session.address.read().page);
    let content = match session.source.get() {
        DataSource::Collector if !session.is_demo => return None,
        DataSource::Collector => vec![
            span("badge", "Real records"),
            span(
                "",
                "These are what this demo has collected, such as its chat's.",
            ),
            link("", &bare.with("source", "week"), "Show the simulated week"),
        ],
        DataSource::SimulatedWeek => vec![
            span("badge simulated", "Simulated week"),
            span(
                "",
                "Made-up traffic with an incident and an experiment. None of it is stored.",
            ),
            link(
                "",
                &bare.with("source", "collector"),
                "Show the real records",
            ),
        ],
        DataSource::Files => {
            let names: Vec<_> = session
                .files
                .read()
                .iter()
                .map(|it| it.name.clone())
                .collect();
            vec![
                span("badge", "Files"),
                link(
                    "",
                    &session.address().on(Page::Files),
                    &files_in_words(&names),
                ),
                link("", &bare, "Back to the collector"),
            ]
        }
    };
    Some(block("source-note", content))
}

fn files_in_words(names: &[String]) -> String {
    match names {
        [] => "Choose a file".into(),
        _ => names.join(", "),
    }
}
