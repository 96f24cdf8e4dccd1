//! How each SLO stands.

use firstink_analysis::{SloStanding, Standing};
use leptos::prelude::*;

use crate::address::Address;
use crate::parts::table::{Cell, Table};
use crate::parts::{card, hint, link, span};
use crate::words::{UNKNOWN, Unit, metric_name, percent, thousands};

const COLUMNS: [&str; 10] = [
    "Surface",
    "Standing",
    "Promise",
    "Met",
    "Budget left",
    "Burn 1 h",
    "Burn 6 h",
    "Burn 3 d",
    "n",
    "Missing",
];

const BURN_RATE_COLUMNS: usize = 3;

/// Each surface's name leads to its diagnosis.
pub fn slos(all: &[SloStanding], address: &Address) -> Option<AnyView> {
    if all.is_empty() {
        return None;
    }
    let mut table = Table::new("SLOs", &COLUMNS);
    for slo in all {
        let own = Address::default()
            .with("source", address.get("source"))
            .only("surface", &slo.surface)
            .with("metric", &slo.metric)
            .with("since", &slo.window);
        table.add("", link("value", &own, &slo.surface), cells(slo));
    }
    let remark = hint(
        "Over their own windows, whatever the filters. At a burn rate of 1×, a budget lasts just as long as its window.",
    );
    Some(card(
        "slos",
        "Service level objectives",
        vec![table.finish(), remark],
    ))
}

fn cells(slo: &SloStanding) -> Vec<Cell> {
    let promise = format!(
        "{} within {} for {}% in {}",
        metric_name(&slo.metric),
        Unit::Time.short(slo.threshold_ms),
        Unit::Plain.short(slo.target * 100.0),
        slo.window
    );
    let standing = match (slo.standing, &slo.alert) {
        (Standing::TooFew, _) => span("standing", "Too few"),
        (Standing::Broken, _) => span("standing bad", "Broken"),
        (Standing::Holds, Some(_)) => span("standing bad", "Burning"),
        (Standing::Holds, None) => span("standing good", "Holds"),
    };
    let left = format!(
        "width:{:.0}%",
        slo.budget_left.unwrap_or(0.0).max(0.0) * 100.0
    );
    let budget = view! { <span class="gauge"><i style=left></i></span>{percent(slo.budget_left)} };
    let mut cells = vec![
        Cell::of("text", standing),
        Cell::of("wide", promise.into_any()),
        Cell::number(percent(slo.met)),
        Cell::of("number", budget.into_any()),
    ];
    for index in 0..BURN_RATE_COLUMNS {
        let rate = slo.burn_rates.get(index).and_then(|it| it.rate);
        cells.push(Cell::number(
            rate.map_or(UNKNOWN.into(), |rate| format!("{rate:.1}×")),
        ));
    }
    cells.push(Cell::number(thousands(slo.n)));
    cells.push(Cell::number(thousands(slo.missing.missing)));
    cells
}
