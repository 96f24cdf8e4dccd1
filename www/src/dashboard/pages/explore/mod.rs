//! One metric over time, as a heat map, and by any label.

mod area;
mod breakdown;
mod comparison;
mod controls;
mod groups;
mod medians;
mod replay_button;
mod summary;

use firstink_analysis::dashboard::{Exploration, Group};
use leptos::prelude::*;

use crate::address::Address;
use crate::charts::brush::Brush;
use crate::charts::distribution::distribution;
use crate::charts::heat_map::heat_map;
use crate::charts::over_time::{Line, OverTime};
use crate::feed::Feed;
use crate::parts::{card_with, reactive};
use crate::session::Session;
use crate::words::{group_name, tail_percentile};

pub fn explore(session: Session, feed: Feed) -> Vec<AnyView> {
    let figures = feed.figures::<Exploration>();
    let time_brush = Brush::default();
    let area_brush = Brush::default();
    let charts = move || {
        let figures = figures.read();
        let found = figures.as_ref()?;
        let address = session.address();
        let cards = vec![
            summary::summary(found, session),
            over_time(found, time_brush, &address),
            heat_map(found, area_brush, &address),
        ];
        Some(cards.into_any())
    };
    let tables = move || {
        let figures = figures.read();
        let found = figures.as_ref()?;
        let address = session.address();
        let cards = [
            groups::groups(found, &address, session),
            comparison::comparison(found, &address),
            Some(distribution(found)),
            Some(breakdown::breakdown(found)),
            Some(medians::vantage_points(found, &address)),
            Some(medians::caches(found, &address)),
        ];
        Some(Vec::from(cards).into_any())
    };
    vec![
        controls::controls(session, figures),
        reactive(charts),
        area::area(session, figures),
        reactive(tables),
    ]
}

/// With groups, the chart has one percentile of each, and a switch for which.
fn over_time(found: &Exploration, brush: Brush, address: &Address) -> AnyView {
    let slow = tail_percentile(&found.metric);
    let percentile = if address.get("line") == "p95" {
        slow
    } else {
        "p50"
    };
    let line = |group: &Group| Line {
        name: group_name(&group.key),
        percentile,
        series: group.series.clone(),
    };
    let drawn = found.groups.iter().filter(|group| !group.series.is_empty());
    let chart = OverTime {
        metric: &found.metric,
        steps: found.steps,
        series: &found.all.series,
        lines: drawn.map(line).collect(),
        onset: None,
    };
    let choice = |(name, value): (&'static str, &str)| {
        let href = address.with("line", value).href();
        view! { <a href=href aria-current=(name == percentile).then_some("true")>{name}</a> }
    };
    let switch = view! { <span class="switch" hidden=chart.lines.is_empty()>{[("p50", ""), (slow, "p95")].map(choice)}</span> };
    card_with(
        "over-time",
        "Over time",
        switch.into_any(),
        chart.draw(brush, address),
    )
}
