//! Each day against the day before, or what else the address compares.

use firstink_analysis::Change;
use firstink_analysis::dashboard::{Compared, Comparison, Exploration};
use leptos::prelude::*;

use crate::address::Address;
use crate::parts::table::{Cell, Table};
use crate::parts::{card, hint, span, value_link};
use crate::words::{
    NO_VALUE, UNKNOWN, Unit, counted, interval, percent, points, tail_percentile, thousands,
};

pub fn comparison(found: &Exploration, address: &Address) -> Option<AnyView> {
    let Comparison {
        label,
        base,
        rows,
        unlisted,
    } = &found.comparison;
    if base.is_none() && rows.len() < 2 && !address.has("trend") {
        return None;
    }
    let unit = Unit::of(&found.metric);
    let slow = tail_percentile(&found.metric);
    let columns = [
        label,
        "p50",
        "Change in p50",
        slow,
        "Gave up",
        "Change in points",
        "n",
        "Errors",
    ];
    let mut table = Table::new("Comparison", &columns);
    for row in rows {
        let value = row.value.as_deref().unwrap_or_default();
        let name = match label.as_str() {
            "period" => span("", row.value.as_deref().unwrap_or(NO_VALUE)),
            _ => value_link(address, label, value),
        };
        table.add("", name, cells(row, unit, slow));
    }
    let has_base = rows.first().is_some_and(|row| {
        row.value.as_deref().unwrap_or_default() == base.as_deref().unwrap_or_default()
    });
    let (title, mut remark) = match base {
        None => (
            "Trend",
            format!("Each {label}, in UTC, against the one before."),
        ),
        Some(base) if !has_base => (
            "Comparison",
            format!("No request has the base, {label} {base}."),
        ),
        Some(_) if label == "period" => ("Before and after", "After against before.".into()),
        Some(_) => ("Comparison", "Each against the first.".into()),
    };
    remark += " A bold change is more than chance. Its 95% interval stands in brackets.";
    if *unlisted > 0 {
        remark += &format!(" Not listed: {}.", counted(*unlisted, "earlier value"));
    }
    Some(card("trend", title, vec![table.finish(), hint(&remark)]))
}

fn cells(row: &Compared, unit: Unit, slow: &str) -> Vec<Cell> {
    let Compared {
        figures, change, ..
    } = row;
    let of_median = |it: &Change| {
        let ends = interval([it.p50_low, it.p50_high], |end| unit.signed(end));
        let class = if it.is_clear() { "clear" } else { "" };
        difference(class, it.p50.map(|ms| unit.signed(ms)), ends)
    };
    let of_giving_up = |it: &Change| {
        let ends = interval([it.gave_up_rate_low, it.gave_up_rate_high], points);
        let class = if it.is_giving_up_clear() { "clear" } else { "" };
        difference(class, it.gave_up_rate.map(points), ends)
    };
    let none = || Cell::number(UNKNOWN.into());
    vec![
        Cell::number(unit.percentile(figures, "p50")),
        change.as_ref().map_or_else(none, of_median),
        Cell::number(unit.percentile(figures, slow)),
        Cell::number(percent(figures.gave_up_rate)),
        change.as_ref().map_or_else(none, of_giving_up),
        Cell::number(thousands(figures.n)),
        Cell::number(thousands(figures.errors)),
    ]
}

/// A change with its interval. The class `clear` marks one that is more than chance.
fn difference(class: &'static str, size: Option<String>, ends: Option<String>) -> Cell {
    let size = span(class, size.as_deref().unwrap_or(UNKNOWN));
    let ends = ends.map(|ends| span("hint", &format!(" ({ends})")));
    Cell::of("number", (size, ends).into_any())
}
