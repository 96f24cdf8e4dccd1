use firstink_analysis::Slow;
use firstink_analysis::overview::Overview;
use leptos::prelude::*;

use super::stack::{stack, total_ms};
use super::{card, cells, names, table};
use crate::dashboard::address::Address;
use crate::dashboard::words::{Unit, metric_name, moment, slow_end};

/// Each opens its waterfall.
pub fn slowest(overview: &Overview, address: &Address) -> AnyView {
    let lists = overview
        .diagnosis
        .slowest
        .chunk_by(|a, b| a.metric == b.metric);
    let is_rate = slow_end(&overview.metric) == "p5";
    let title = match Unit::of(&overview.metric) {
        _ if is_rate => "The lowest",
        Unit::Time => "The slowest",
        _ => "The highest",
    };
    card("slowest", title, lists.map(|all| list(all, address)))
}

/// Takes requests that are ranked by one metric.
fn list(all: &[Slow], address: &Address) -> AnyView {
    let unit = Unit::of(&all[0].metric);
    let width_ms = all
        .iter()
        .map(|slow| total_ms(&slow.segments))
        .fold(0.0, f64::max);
    let row = |slow: &Slow| {
        let own = address.clone().with("request", &slow.id);
        let href = own.href();
        view! {
            <tr on:click=move |_| own.open()>
                <th scope="row"><a href=href>{unit.bounded(Some(slow.value), slow.gave_up)}</a></th>
                <td class="wide">{stack(&slow.segments, width_ms)}</td>
                {cells([slow.dominant.clone(), slow.surface.clone(), slow.model.clone(), slow.route.clone(), slow.time.map(|ms| moment(ms, 0.0))].map(Option::unwrap_or_default))}
            </tr>
        }
        .into_any()
    };
    let head = names(&[
        &metric_name(&all[0].metric),
        "Segments",
        "Largest",
        "Surface",
        "Model",
        "Route",
        "Time",
    ]);
    table("The slowest requests", head, all.iter().map(row))
}
