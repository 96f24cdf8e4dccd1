use firstink_analysis::{Calibration, Candidate, Decision, Estimate, Estimates};

use super::{LOWER_BOUND, NO_MATCH};
use crate::document::{Document, bounded, label, measure, percent};
use crate::spreadsheet::{Cells, cells};
use crate::terminal::Shown;

const HEADER: [&str; 9] = [
    "model",
    "input_bucket",
    "cache",
    "reasoning_budget",
    "n",
    "errors",
    "gave up",
    "p50",
    "p95",
];

impl Shown for Estimates {
    fn document(&self) -> Document {
        let mut document = Document::default();
        let metric = self.metric.as_deref().unwrap_or_default();
        if let Some(route) = &self.route {
            let decision = match route.decision {
                Decision::Preferred => format!("Use {}", route.model),
                Decision::Fallback => format!("Fall back to {}", route.model),
                Decision::Background => format!("Run {} in the background", route.model),
                _ => "Not known".into(),
            };
            let row = |it: &Candidate| {
                [row(&it.estimate, metric, "any"), vec![percent(it.within)]].concat()
            };
            document = document.section(&decision, [&route.reason]);
            document = document.table(
                HEADER.iter().chain(&["within"]),
                route.candidates.iter().map(row),
            );
        }
        let Some(point) = &self.point else {
            return document.paragraph(NO_MATCH);
        };
        let calibration = |Calibration {
                               model,
                               n,
                               ratio,
                               close,
                               drift,
                               ..
                           }: &Calibration| {
            let (ratio, drift) = (
                format!("{:.2}", ratio.unwrap_or_default()),
                if *drift { "DRIFTED" } else { "" },
            );
            vec![
                label(model),
                n.to_string(),
                ratio,
                percent(Some(*close)),
                drift.into(),
            ]
        };
        let (is_thin, listed) = (
            self.estimates.iter().any(|it| !it.tail_ok),
            self.estimates.iter().filter(|_| self.route.is_none()),
        );
        let has_bound = self.estimates.iter().any(|it| !it.lower_bounds.is_empty());
        document
            .paragraph(format!("{metric}, measured at {point}"))
            .paragraph(if self.approximate {
                "The figures are within 1%."
            } else {
                ""
            })
            .paragraph(if self.estimates.is_empty() {
                "Not known: no such request has been seen."
            } else {
                ""
            })
            .table(HEADER, listed.map(|it| row(it, metric, "(none)")))
            .paragraph(if is_thin {
                "* Under 100 values: too few to trust p95. Under 20 there is no estimate."
            } else {
                ""
            })
            .paragraph(if has_bound { LOWER_BOUND } else { "" })
            .table(
                [
                    "model",
                    "predictions",
                    "observed/predicted",
                    "within 20%",
                    "",
                ],
                self.calibration.iter().map(calibration),
            )
    }

    /// The candidates, if there are any, or else the estimates.
    fn rows(&self) -> Vec<Cells> {
        let Some(route) = &self.route else {
            return self.estimates.iter().map(cells).collect();
        };
        let row = |candidate: &Candidate| {
            let is_chosen = candidate.estimate.model.as_ref() == Some(&route.model);
            let decision =
                cells(&serde_json::json!({"decision": is_chosen.then_some(route.decision)}));
            cells(candidate).into_iter().chain(decision).collect()
        };
        route.candidates.iter().map(row).collect()
    }
}

fn row(it: &Estimate, metric: &str, if_none: &str) -> Vec<String> {
    let labels = [&it.model, &it.input_bucket, &it.cache, &it.reasoning_budget]
        .map(|value| value.as_deref().unwrap_or(if_none).into());
    let counts = [
        format!("{}{}", if it.tail_ok { "" } else { "*" }, it.n),
        it.errors.to_string(),
        it.gave_up.to_string(),
    ];
    let percentile = |(name, value): (&str, Option<f64>)| {
        bounded(
            measure(metric, value),
            it.lower_bounds.iter().any(|it| it == name),
        )
    };
    labels
        .into_iter()
        .chain(counts)
        .chain([("p50", it.p50), ("p95", it.p95)].map(percentile))
        .collect()
}
