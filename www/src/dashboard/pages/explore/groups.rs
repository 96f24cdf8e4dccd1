//! A row for each group. Each value in its name narrows the page down to that value.

use firstink_analysis::dashboard::Exploration;
use leptos::prelude::*;

use super::replay_button::replay_buttons;
use crate::address::Address;
use crate::parts::table::{Cell, Table};
use crate::parts::{card, hint, swatch, value_link};
use crate::session::Session;
use crate::words::{Unit, counted, group_name, percent, tail_percentile, thousands};

pub fn groups(found: &Exploration, address: &Address, session: Session) -> Option<AnyView> {
    if found.groups.is_empty() {
        return None;
    }
    let unit = Unit::of(&found.metric);
    let by = address.all("by").join(",");
    let labels: Vec<_> = by
        .split(',')
        .map(str::trim)
        .filter(|it| !it.is_empty())
        .collect();
    let percentiles = match tail_percentile(&found.metric) {
        "p5" => ["p50", "p5", "p90", "p95", "max"],
        _ => ["p50", "p90", "p95", "p99", "max"],
    };
    let others = ["Gave up", "n", "Errors", "Missing", "Replay"];
    let mut table = Table::new(
        "Groups",
        &[&[by.as_str()], &percentiles[..], &others].concat(),
    );
    for (index, group) in found.groups.iter().enumerate() {
        let figures = &group.figures;
        let mut name = Vec::new();
        if !group.series.is_empty() {
            name.push(swatch(index));
        }
        for (label, value) in labels.iter().zip(&group.key) {
            name.push(value_link(
                address,
                label,
                value.as_deref().unwrap_or_default(),
            ));
        }
        let mut cells =
            Vec::from(percentiles.map(|name| Cell::number(unit.percentile(figures, name))));
        cells.push(Cell::number(percent(figures.gave_up_rate)));
        cells.extend(
            [figures.n, figures.errors, figures.missing]
                .map(|count| Cell::number(thousands(count))),
        );
        cells.push(Cell::of(
            "number",
            replay_buttons(&found.metric, group, &group_name(&group.key), session),
        ));
        let class = if figures.tail_ok { "" } else { "few" };
        table.add(class, name.into_any(), cells);
    }
    let mut content = vec![table.finish()];
    if found.groups.iter().any(|group| !group.figures.tail_ok) {
        content.push(hint("Grey figures rest on fewer than 100 values."));
    }
    if found.unlisted_groups > 0 {
        let more = counted(found.unlisted_groups, "smaller group");
        content.push(hint(&format!(
            "Not listed: {more}. The search for labels finds any value."
        )));
    }
    Some(card("groups", "Groups", content))
}
