//! Medians side by side, each with its 95% interval: by vantage point, and by the state of the cache.

use firstink_analysis::Figures;
use firstink_analysis::dashboard::{Compared, Exploration};
use leptos::prelude::*;

use crate::address::Address;
use crate::parts::table::{Cell, Table};
use crate::parts::{Interval, card, hint, interval_bar, link, value_link};
use crate::words::{Unit, interval, point_name, tail_percentile, thousands};

pub fn vantage_points(found: &Exploration, address: &Address) -> AnyView {
    let mut rows = Vec::new();
    for (point, figures) in &found.layers {
        let hop = point.hop.as_deref().unwrap_or_default();
        let there = address
            .without(&["area"])
            .with("vantage", point.vantage.name())
            .with("hop", hop);
        rows.push((link("value", &there, &point_name(point)), figures));
    }
    let content = if rows.is_empty() {
        vec![hint(
            "No request was timed at two vantage points. The page Sources says how to add one.",
        )]
    } else {
        vec![
            medians("Vantage point", rows, "first_token_ms"),
            hint("Time to first token, of the same requests at each."),
        ]
    };
    card("vantage-points", "Browser, edge and server", content)
}

pub fn caches(found: &Exploration, address: &Address) -> AnyView {
    let name_of = |row: &Compared| row.value.clone().unwrap_or_default();
    let known: Vec<_> = found
        .caches
        .rows
        .iter()
        .filter(|row| name_of(row) != "unknown")
        .collect();
    let Some((base, others)) = known.split_first() else {
        let none = hint("No record says how much of its prompt was cached.");
        return card("caches", "Cache hit and miss", vec![none]);
    };
    let rows = known
        .iter()
        .map(|row| (value_link(address, "cache", &name_of(row)), &row.figures));
    let mut content = vec![medians("Cache", rows.collect(), &found.metric)];
    for row in others {
        let pair = format!("{} against {}", name_of(row), name_of(base));
        let too_few = || hint(&format!("{pair}: too few values to compare."));
        content.push(verdict(&pair, row, Unit::of(&found.metric)).unwrap_or_else(too_few));
    }
    card("caches", "Cache hit and miss", content)
}

fn verdict(pair: &str, row: &Compared, unit: Unit) -> Option<AnyView> {
    let change = row.change.as_ref()?;
    let ends = interval([change.p50_low, change.p50_high], |end| unit.signed(end))?;
    let difference = change.p50.map_or("not known".into(), |it| unit.signed(it));
    let caveat = if change.is_clear() {
        ""
    } else {
        " That may be chance."
    };
    let rest = format!(" at the median (95% interval {ends}).{caveat}");
    Some(
        view! { <p class="verdict">{format!("{pair}: ")}<strong>{difference}</strong>{rest}</p> }
            .into_any(),
    )
}

/// A table of medians. Each of `rows` is a name with its figures.
fn medians(label: &'static str, rows: Vec<(AnyView, &Figures)>, metric: &str) -> AnyView {
    let unit = Unit::of(metric);
    let slow = tail_percentile(metric);
    let ends = rows
        .iter()
        .filter_map(|(_, figures)| figures.p50_high.or(figures.p50));
    let top = ends.fold(0.1, f64::max) * 1.05;
    let mut table = Table::new(label, &[label, "Median", "p50", slow, "n", "Errors"]);
    for (name, figures) in rows {
        let bar = figures.p50.map(|p50| {
            let median = Interval {
                low: figures.p50_low.unwrap_or(p50),
                value: p50,
                high: figures.p50_high.unwrap_or(p50),
            };
            interval_bar(median, top)
        });
        let cells = vec![
            Cell::of("wide", bar.into_any()),
            Cell::number(unit.percentile(figures, "p50")),
            Cell::number(unit.percentile(figures, slow)),
            Cell::number(thousands(figures.n)),
            Cell::number(thousands(figures.errors)),
        ];
        table.add("", name, cells);
    }
    table.finish()
}
