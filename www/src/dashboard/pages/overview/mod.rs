//! Are we all right, and what changed?

mod diagnosis;
mod headline;
mod slos;
mod slowest;

use firstink_analysis::SloStanding;
use firstink_analysis::dashboard::Overview;
use leptos::prelude::*;

use crate::address::{Address, Page};
use crate::charts::brush::Brush;
use crate::charts::over_time::OverTime;
use crate::feed::Feed;
use crate::parts::{card_with, link, reactive};
use crate::session::Session;

pub fn overview(session: Session, feed: Feed) -> Vec<AnyView> {
    let figures = feed.figures::<Overview>();
    // The SLOs have their own windows, whatever the filters.
    let standings = Feed::of_address(session, "slos", vec!["until"]).figures::<Vec<SloStanding>>();
    let brush = Brush::default();
    let main_cards = move || {
        let figures = figures.read();
        let overview = figures.as_ref()?;
        let address = session.address();
        let cards = vec![
            diagnosis::diagnosis(&overview.diagnosis, &address),
            headline::headline(overview, &address),
            over_time(overview, brush, &address),
        ];
        Some(cards.into_any())
    };
    vec![
        reactive(main_cards),
        reactive(move || slos::slos(standings.read().as_ref()?, &session.address())),
        reactive(move || slowest::slowest(figures.read().as_ref()?, &session.address())),
    ]
}

fn over_time(overview: &Overview, brush: Brush, address: &Address) -> AnyView {
    let chart = OverTime {
        metric: &overview.metric,
        steps: overview.steps,
        series: &overview.series,
        lines: Vec::new(),
        onset: overview.diagnosis.onset.as_ref(),
    };
    let further = link("further", &address.on(Page::Explore), "Explore");
    card_with(
        "over-time",
        "Over time",
        further,
        chart.draw(brush, address),
    )
}
