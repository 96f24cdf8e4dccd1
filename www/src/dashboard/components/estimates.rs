use firstink_analysis::{Calibration, Decision, Estimate, Estimates};
use leptos::prelude::*;

use super::{cells, hint, names, table};
use crate::dashboard::words::{Unit, metric_name, percent};
use crate::words::UNKNOWN;

/// The decision if one was asked for, the table that it rests on, and how earlier predictions fared.
pub fn estimates(all: &Estimates) -> Vec<AnyView> {
    let metric = all.metric.as_deref().unwrap_or("first_token_ms");
    let row = |it: &Estimate| {
        let labels = [&it.model, &it.input_bucket, &it.cache, &it.reasoning_budget]
            .map(|label| label.clone().unwrap_or(UNKNOWN.into()));
        let figures = [("p50", it.p50), ("p95", it.p95)].map(|(name, value)| {
            if it.known {
                Unit::of(metric).bounded(value, it.lower_bounds.iter().any(|it| it == name))
            } else {
                "too few".into()
            }
        });
        let counts = [it.n, it.errors].map(|count| count.to_string());
        view! { <tr class:thin=!it.tail_ok>{cells(labels.into_iter().chain(counts).chain(figures))}</tr> }.into_any()
    };
    let decision = all.route.iter().map(|route| {
        let words = match route.decision {
            Decision::Preferred => format!("Use {}.", route.model),
            Decision::Fallback => format!("Fall back to {}.", route.model),
            Decision::Background => format!("Run {} in the background.", route.model),
            _ => "Not known.".into(),
        };
        view! { <p class="decision" role="status"><strong>{words}</strong>" "{route.reason.clone()}</p> }.into_any()
    });
    let calibration = all.calibration.iter().map(|Calibration { model, n, ratio, close, drift, .. }| {
        let (model, ratio) = (model.as_deref().unwrap_or("(none)"), ratio.unwrap_or_default());
        let words = format!(
            "{model}: the first token takes {ratio:.2} times what was predicted; {} of {n} are within 20%.",
            percent(Some(*close))
        );
        view! { <p class="verdict">{words}<strong>{drift.then_some(" It has drifted.")}</strong></p> }.into_any()
    });
    let head = names(&[
        "Model",
        "Input",
        "Cache",
        "Reasoning budget",
        "n",
        "Errors",
        "p50",
        "p95",
    ]);
    let list = [
        table("Estimates", head, all.estimates.iter().map(row)),
        hint(format!(
            "{}. An estimate takes 20 requests, and a grey p95 rests on under 100.",
            metric_name(metric)
        )),
    ];
    decision.chain(list).chain(calibration).collect()
}
