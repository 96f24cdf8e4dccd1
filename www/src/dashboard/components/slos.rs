use firstink_analysis::{SloStanding, Standing};
use leptos::prelude::*;

use super::{card, cells, hint, names, table};
use crate::dashboard::address::Address;
use crate::dashboard::words::{Unit, metric_name, percent};
use crate::words::UNKNOWN;

/// Each surface's name leads to its diagnosis.
pub fn slos(all: &[SloStanding]) -> AnyView {
    if all.is_empty() {
        return ().into_any();
    }
    let row = |slo: &SloStanding| {
        let href = Address::default()
            .only("surface", &slo.surface)
            .with("metric", &slo.metric)
            .with("since", &slo.window)
            .href();
        let promise = format!(
            "{} within {} for {}% in {}",
            metric_name(&slo.metric),
            Unit::Time.short(slo.threshold_ms),
            Unit::Plain.short(slo.target * 100.0),
            slo.window
        );
        let verdict = match (slo.standing, &slo.alert) {
            (Standing::TooFew, _) => "Too few",
            (Standing::Broken, _) => "Broken",
            (Standing::Holds, Some(_)) => "Burning",
            (Standing::Holds, None) => "Holds",
        };
        let burn_rate = |index: usize| {
            slo.burn_rates
                .get(index)
                .and_then(|it| it.rate)
                .map_or(UNKNOWN.into(), |rate| format!("{rate:.1}×"))
        };
        let left = format!(
            "width:{:.0}%",
            slo.budget_left.unwrap_or(0.0).max(0.0) * 100.0
        );
        view! {
            <tr data-verdict=verdict>
                <th scope="row"><a href=href>{slo.surface.clone()}</a></th>
                {cells([promise, verdict.into(), slo.n.to_string(), slo.missing.missing.to_string(), percent(slo.met)])}
                <td><span class="gauge"><i style=left></i></span>{percent(slo.budget_left)}</td>
                {cells([0, 1, 2].map(burn_rate))}
            </tr>
        }
        .into_any()
    };
    let head = names(&[
        "Surface",
        "Promise",
        "Standing",
        "n",
        "Missing",
        "Met",
        "Budget left",
        "Burn 1 h",
        "Burn 6 h",
        "Burn 3 d",
    ]);
    let remark = hint(
        "Over their own windows, whatever the filters. At a burn rate of 1×, a budget lasts just as long as its window.",
    );
    card(
        "slos",
        "SLOs",
        [table("SLOs", head, all.iter().map(row)), remark],
    )
}
