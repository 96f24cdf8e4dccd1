use firstink_analysis::overview::{Compared, Overview};
use leptos::prelude::*;

use super::{card, cells, hint, names, table};
use crate::dashboard::words::Unit;
use crate::words::UNKNOWN;

/// Each day against the day before, or what else the address compares.
pub fn trend(overview: &Overview) -> AnyView {
    let (unit, (label, rows)) = (Unit::of(&overview.metric), &overview.contrast);
    if label == "day" && rows.len() < 2 {
        return ().into_any();
    }
    let row = |(value, figures, change): &Compared| {
        let interval = change.as_ref().and_then(|it| it.p50_low.zip(it.p50_high));
        let interval =
            interval.map(|(low, high)| format!("{} to {}", unit.signed(low), unit.signed(high)));
        let texts = [change.as_ref().map(|it| unit.signed(it.p50)), interval]
            .map(|text| text.unwrap_or(UNKNOWN.into()));
        view! {
            <tr class:clear=change.as_ref().is_some_and(|it| it.is_clear())>
                <th scope="row">{value.clone().unwrap_or("(none)".into())}</th>
                {cells([figures.n, figures.errors].map(|count| count.to_string()))}
                {cells([figures.p50, figures.p95].map(|value| unit.write(value)))}
                {cells(texts)}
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
        "p95",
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
