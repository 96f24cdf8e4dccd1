use firstink_analysis::overview::{Group, Overview};
use leptos::prelude::*;

use super::replay_button::replay_buttons;
use super::{card, cells, hint, names, table};
use crate::dashboard::address::Address;
use crate::dashboard::use_collector::Collector;
use crate::dashboard::words::{Unit, group_name, slow_end};

/// A row for each group. Its name narrows the page down to it.
pub fn groups(overview: &Overview, address: &Address, collector: Collector) -> AnyView {
    if overview.groups.is_empty() {
        return ().into_any();
    }
    let (unit, by) = (
        Unit::of(&overview.metric),
        address.all("by").collect::<Vec<_>>().join(","),
    );
    let percentiles = match slow_end(&overview.metric) {
        "p5" => ["p5", "p50", "p90", "p95", "max"],
        _ => ["p50", "p90", "p95", "p99", "max"],
    };
    let row = |(index, group): (usize, &Group)| {
        let figures = &group.figures;
        let name = group_name(&group.key);
        let narrow = |address: Address, (label, value): (&str, &Option<String>)| {
            address.only(label.trim(), value.as_deref().unwrap_or_default())
        };
        let href = by
            .split(',')
            .zip(&group.key)
            .fold(address.clone(), narrow)
            .href();
        view! {
            <tr class:few=!group.figures.tail_ok>
                <th scope="row"><i data-series=index hidden=group.series.is_empty()></i><a href=href>{name.clone()}</a></th>
                {cells([figures.n, figures.errors, figures.gave_up, figures.missing].map(|count| count.to_string()))}
                {cells(percentiles.map(|name| unit.percentile(figures, name)))}
                <td>{replay_buttons(&overview.metric, group, &name, collector)}</td>
            </tr>
        }
        .into_any()
    };
    let counts = [&by, "n", "Errors", "Gave up", "Missing"];
    let head = names(&[&counts, &percentiles[..4], &["Max", "Replay"]].concat());
    let few = overview
        .groups
        .iter()
        .any(|group| !group.figures.tail_ok)
        .then_some("Grey figures rest on fewer than 100 values. ");
    let more = (overview.unlisted_groups > 0).then(|| {
        format!(
            "{} smaller groups are not listed.",
            overview.unlisted_groups
        )
    });
    let remarks = hint(few.unwrap_or_default().to_owned() + &more.unwrap_or_default());
    card(
        "groups",
        "Groups",
        [
            table("Groups", head, overview.groups.iter().enumerate().map(row)),
            remarks,
        ],
    )
}
