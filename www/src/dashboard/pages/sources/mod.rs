//! What is arriving from where, how much of it joins, and what would explain more.

mod arrivals;
mod next_step;
mod welcome;

use firstink_analysis::dashboard::{Source as RecordSource, Sources};
use leptos::prelude::*;

use crate::address::{Address, Page};
use crate::feed::Feed;
use crate::parts::table::{Cell, Table};
use crate::parts::{block, card, hint, link, paragraph, reactive};
use crate::session::{DataSource, Session};
use crate::time::moment;
use crate::words::{UNKNOWN, point_name, thousands};

pub fn sources(session: Session, feed: Feed) -> Vec<AnyView> {
    let figures = feed.figures::<Sources>();
    let arrivals = arrivals::arrivals(session);
    vec![
        arrivals.refused,
        reactive(move || Some(next_step::next_step(figures.read().as_ref()?))),
        reactive(move || {
            Some(vantage_points(
                &figures.read().as_ref()?.sources,
                &session.address(),
            ))
        }),
        arrivals.accepted,
    ]
}

/// What every page shows while there are no records.
pub fn without_records(session: Session) -> AnyView {
    let refused = arrivals::arrivals(session).refused;
    let advice = move || {
        Some(match session.source.get() {
            DataSource::Files => {
                let words = paragraph(
                    "",
                    "Files stay in the browser, so they are gone after a reload, and are in no link.",
                );
                let choose = link("", &session.address().on(Page::Files), "Choose a file");
                card("welcome", "No file is open", vec![words, choose])
            }
            _ => welcome::welcome(),
        })
    };
    block("cards", vec![refused, reactive(advice)])
}

fn vantage_points(sources: &[RecordSource], address: &Address) -> AnyView {
    let columns = [
        "Vantage point",
        "Records",
        "Joined",
        "Latest (UTC)",
        "What is missing",
    ];
    let mut table = Table::new("Vantage points", &columns);
    for source in sources {
        let joined = &source.joined;
        let point = &joined.point;
        let mut gaps = Vec::new();
        // With one source there is nothing to join.
        if sources.len() > 1 {
            for (cause, &count) in &joined.unjoined {
                gaps.push(hint(&format!("{} {}", thousands(count), cause.explain())));
            }
        }
        for (reason, count) in &source.missing {
            gaps.push(hint(&format!(
                "{} lack a figure, for the reason {reason}.",
                thousands(*count as usize)
            )));
        }
        let joined_percent = 100 * joined.joined as u64 / joined.records.max(1) as u64;
        let cells = vec![
            Cell::number(thousands(joined.records)),
            Cell::number(format!("{joined_percent}%")),
            Cell::number(source.latest_ms.map_or(UNKNOWN.into(), moment)),
            Cell::of("wide", gaps.into_any()),
        ];
        let there = address
            .on(Page::Explore)
            .with("vantage", point.vantage.name())
            .with("hop", point.hop.as_deref().unwrap_or_default());
        table.add("", link("value", &there, &point_name(point)), cells);
    }
    card("joins", "Records, and how many join", vec![table.finish()])
}
