use firstink_analysis::{Calibration, Candidate, Decision, Estimate, Estimates};

use super::format::{bounded, label, measure, percent, small_sample_mark};
use super::{LOWER_BOUND, NO_MATCH};
use crate::document::Document;
use crate::output::Render;
use crate::spreadsheet::{Cells, cells};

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

const CALIBRATION_HEADER: [&str; 5] = [
    "model",
    "predictions",
    "observed/predicted",
    "within 20%",
    "",
];

const TOO_FEW: &str = "* Under 100 values: too few to trust p95. Under 20 there is no estimate.";

impl Render for Estimates {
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
            let candidate_row = |candidate: &Candidate| {
                let mut row = estimate_row(&candidate.estimate, metric, "any");
                row.push(percent(candidate.within));
                row
            };
            document = document.section(&decision, [&route.reason]);
            document = document.table(
                HEADER.iter().chain(&["within"]),
                route.candidates.iter().map(candidate_row),
            );
        }
        let Some(point) = &self.point else {
            return document.paragraph(NO_MATCH);
        };
        document = document
            .paragraph(format!("{metric}, measured at {point}"))
            .paragraph_if(self.approximate, "The figures are within 1%.")
            .paragraph_if(
                self.estimates.is_empty(),
                "Not known: no such request has been seen.",
            );
        if self.route.is_none() {
            let rows = self
                .estimates
                .iter()
                .map(|it| estimate_row(it, metric, "(none)"));
            document = document.table(HEADER, rows);
        }
        let has_small_sample = self.estimates.iter().any(|it| !it.tail_ok);
        let has_bound = self.estimates.iter().any(|it| !it.lower_bounds.is_empty());
        document
            .paragraph_if(has_small_sample, TOO_FEW)
            .paragraph_if(has_bound, LOWER_BOUND)
            .table(
                CALIBRATION_HEADER,
                self.calibration.iter().map(calibration_row),
            )
    }

    /// The rows are the candidates if a route was asked for, and otherwise the estimates.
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

/// `placeholder` stands for a label that the estimate lacks.
fn estimate_row(estimate: &Estimate, metric: &str, placeholder: &str) -> Vec<String> {
    let label = |value: &Option<String>| value.as_deref().unwrap_or(placeholder).to_owned();
    let percentile = |name: &str, value: Option<f64>| {
        let is_lower_bound = estimate.lower_bounds.iter().any(|it| it == name);
        bounded(measure(metric, value), is_lower_bound)
    };
    vec![
        label(&estimate.model),
        label(&estimate.input_bucket),
        label(&estimate.cache),
        label(&estimate.reasoning_budget),
        format!("{}{}", small_sample_mark(estimate.tail_ok), estimate.n),
        estimate.errors.to_string(),
        estimate.gave_up.to_string(),
        percentile("p50", estimate.p50),
        percentile("p95", estimate.p95),
    ]
}

fn calibration_row(calibration: &Calibration) -> Vec<String> {
    let drift = if calibration.drift { "DRIFTED" } else { "" };
    vec![
        label(&calibration.model),
        calibration.n.to_string(),
        format!("{:.2}", calibration.ratio.unwrap_or_default()),
        percent(Some(calibration.close)),
        drift.into(),
    ]
}
