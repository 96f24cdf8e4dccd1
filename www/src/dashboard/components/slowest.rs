use firstink_analysis::Slow;
use firstink_analysis::overview::Overview;
use leptos::prelude::*;

use super::stack::{stack, total_ms};
use super::{card, cells, names, table};
use crate::dashboard::address::Address;
use crate::dashboard::words::{Unit, metric_name, moment};

/// Each opens its waterfall.
pub fn slowest(overview: &Overview, address: &Address) -> AnyView {
    let (unit, all) = (Unit::of(&overview.metric), &overview.diagnosis.slowest);
    let width_ms = all
        .iter()
        .map(|slow| total_ms(&slow.segments))
        .fold(0.0, f64::max);
    let row = |slow: &Slow| {
        let own = address.clone().with("request", &slow.id);
        let href = own.href();
        view! {
            <tr on:click=move |_| own.open()>
                <th scope="row"><a href=href>{unit.write(Some(slow.value))}</a></th>
                <td class="wide">{stack(&slow.segments, width_ms)}</td>
                {cells([slow.dominant.clone(), slow.model.clone(), slow.route.clone(), slow.time.map(|ms| moment(ms, 0.0))].map(Option::unwrap_or_default))}
            </tr>
        }
        .into_any()
    };
    let head = names(&[
        &metric_name(&overview.metric),
        "Segments",
        "Largest",
        "Model",
        "Route",
        "Time",
    ]);
    card(
        "slowest",
        if unit == Unit::TIME {
            "The slowest"
        } else {
            "The highest"
        },
        [table("The slowest requests", head, all.iter().map(row))],
    )
}
