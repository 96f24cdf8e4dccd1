//! The few worst requests. Each opens its waterfall.

use firstink_analysis::SlowRequest;
use firstink_analysis::dashboard::Overview;
use leptos::prelude::*;

use crate::address::{Address, Page};
use crate::parts::stack::{stack, total_ms};
use crate::parts::table::{Cell, Table};
use crate::parts::{card_with, link, value_link};
use crate::time::moment;
use crate::words::{UNKNOWN, Unit, metric_name, tail_percentile};

const COUNT: usize = 5;

/// Lists the worst requests of the surface that the diagnosis is about.
pub fn slowest(overview: &Overview, address: &Address) -> Option<AnyView> {
    let diagnosis = &overview.diagnosis;
    let is_meant =
        |slow: &&SlowRequest| diagnosis.surface.is_none() || slow.surface == diagnosis.surface;
    let mut all: Vec<_> = diagnosis.slowest.iter().filter(is_meant).collect();
    let metric = all.last()?.metric.clone();
    all.retain(|slow| slow.metric == metric);
    all.truncate(COUNT);
    let unit = Unit::of(&metric);
    let width_ms = all
        .iter()
        .map(|slow| total_ms(&slow.segments))
        .fold(0.0, f64::max);
    let columns = [
        &metric_name(&metric),
        "Segments",
        "Largest",
        "Model",
        "Time (UTC)",
    ];
    let mut table = Table::new("The slowest requests", &columns);
    for slow in all {
        let model = slow
            .model
            .as_ref()
            .map(|model| value_link(address, "model", model));
        let cells = vec![
            Cell::of("wide", stack(&slow.segments, width_ms)),
            Cell::text(slow.dominant.as_deref().unwrap_or(UNKNOWN)),
            Cell::of("text", model.into_any()),
            Cell::number(slow.time.map_or(UNKNOWN.into(), moment)),
        ];
        let words = unit.bounded(Some(slow.value), slow.gave_up);
        table.add(
            "",
            link("request", &address.with("request", &slow.id), &words),
            cells,
        );
    }
    let title = if tail_percentile(&metric) == "p5" {
        "The lowest"
    } else if unit == Unit::Time {
        "The slowest"
    } else {
        "The highest"
    };
    let further = link("further", &address.on(Page::Requests), "All requests");
    Some(card_with("slowest", title, further, vec![table.finish()]))
}
