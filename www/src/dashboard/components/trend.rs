use firstink_analysis::overview::{Compared, Overview};
use leptos::prelude::*;

use super::{card, cells, hint, names, table};
use crate::dashboard::words::{Unit, interval, percent, slow_end};
use crate::words::UNKNOWN;

/// Each day against the day before, or what else the address compares.
pub fn trend(overview: &Overview) -> AnyView {
    let (unit, (label, rows)) = (Unit::of(&overview.metric), &overview.contrast);
    if label == "day" && rows.len() < 2 {
        return ().into_any();
    }
    let slow = slow_end(&overview.metric);
    let row = |(value, figures, change): &Compared| {
        let ends = change
            .as_ref()
            .map_or([None; 2], |it| [it.p50_low, it.p50_high]);
        let difference = change.as_ref().and_then(|it| it.p50);
        let texts = [
            Some(percent(figures.gave_up_rate)),
            difference.map(|it| unit.signed(it)),
            interval(ends, |end| unit.signed(end)),
        ];
        view! {
            <tr class:clear=change.as_ref().is_some_and(|it| it.is_clear())>
                <th scope="row">{value.clone().unwrap_or("(none)".into())}</th>
                {cells([figures.n, figures.errors].map(|count| count.to_string()))}
                {cells(["p50", slow].map(|name| unit.percentile(figures, name)))}
                {cells(texts.map(|text| text.unwrap_or(UNKNOWN.into())))}
            </tr>
        }
        .into_any()
    };
    let (title, words) = match label.as_str() {
        "hour" | "day" | "week" => (
            "Trend",
            format!("Each {label} (UTC) against the one before."),
        ),
        "period" => ("Before and after", "After against before.".into()),
        _ => ("Comparison", "Each against the first.".into()),
    };
    let head = names(&[
        label,
        "n",
        "Errors",
        "p50",
        slow,
        "Gave up",
        "Change in p50",
        "95% interval",
    ]);
    card(
        "trend",
        title,
        [
            table(title, head, rows.iter().map(row)),
            hint(words + " A bold change is more than chance."),
        ],
    )
}
