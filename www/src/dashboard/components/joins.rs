use firstink_analysis::Joined;
use firstink_analysis::overview::Overview;
use leptos::prelude::*;

use super::{card, cells, hint, names, table};
use crate::dashboard::words::point_name;

/// The share of each vantage point's records that joined, and why the rest did not.
pub fn joins(overview: &Overview) -> AnyView {
    let all = &overview.diagnosis.joined;
    if all.len() == 1 {
        return card(
            "joins",
            "Joined records",
            [hint(format!(
                "Only {} sends records, so there is nothing to join.",
                all[0].point
            ))],
        );
    }
    let row = |joined: &Joined| {
        let causes = joined
            .unjoined
            .iter()
            .map(|(cause, count)| hint(format!("{count} {}", cause.explain())));
        view! {
            <tr>
                <th scope="row">{point_name(&joined.point)}</th>
                {cells([joined.records.to_string(), format!("{}%", 100 * joined.joined / joined.records.max(1))])}
                <td class="wide">{causes.collect_view()}</td>
            </tr>
        }
        .into_any()
    };
    card(
        "joins",
        "Joined records",
        [table(
            "Joined records",
            names(&["Vantage point", "Records", "Joined", "The rest"]),
            all.iter().map(row),
        )],
    )
}
