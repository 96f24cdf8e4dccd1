use firstink_analysis::overview::Overview;
use leptos::prelude::*;

use super::{card, hint};

/// The conclusion first, since that is what one looks at a dashboard for.
pub fn diagnosis(overview: &Overview) -> AnyView {
    let found = &overview.diagnosis;
    let list = |title: &'static str, lines: &[String]| {
        let items = lines
            .iter()
            .map(|line| view! { <li>{line.clone()}</li> })
            .collect_view();
        view! { <div hidden=lines.is_empty()><h3>{title}</h3><ul>{items}</ul></div> }
    };
    let body = view! {
        <p class="conclusion" class:slow=found.verdict.is_bad()>{found.conclusion.clone()}</p>
        <div class="figures" hidden=found.evidence.is_empty()>{list("Evidence", &found.evidence)}{list("Next steps", &found.next_steps)}</div>
    };
    card(
        "diagnosis",
        "Diagnosis",
        [body.into_any(), hint(found.scope.clone())],
    )
}
