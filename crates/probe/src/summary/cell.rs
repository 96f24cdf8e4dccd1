//! The calls that have the same labels, and their figures.

use firstink_analysis::{Figures, Query, Request, Rows, join, report};
use firstink_core::{Field, Outcome, Record};
use serde::Serialize;

use super::labels::Labels;

/// One line of the summary. Single figures are medians.
#[derive(Serialize)]
#[non_exhaustive]
pub struct Cell {
    /// What the cell's calls have in common.
    #[serde(flatten)]
    pub labels: Labels,
    /// The distribution of `first_token_ms`.
    #[serde(flatten)]
    pub first_token: Figures,
    /// The number of streams that closed before their last event.
    pub broken_off: usize,
    /// The time to the first answer text.
    pub first_content_ms: Option<f64>,
    /// The time to the end of the answer.
    pub total_ms: Option<f64>,
    /// The decode rate of one stream.
    pub tokens_per_s: Option<f64>,
    /// The prompt's tokens, as the server counts them.
    pub input_tokens: Option<f64>,
    /// The answer's tokens, as the server counts them.
    pub output_tokens: Option<f64>,
    /// The share of the prompt that was cached.
    pub hit_rate: Option<f64>,
    /// The time in the queue, as the server reports it.
    pub queue_ms: Option<f64>,
    /// The time for prefill, as the server reports it.
    pub prefill_ms: Option<f64>,
    /// In a warm cell, the cold calls' time to first token divided by this cell's.
    pub cold_warm_ratio: Option<f64>,
    /// The share of the answers that parse, where JSON was asked for.
    pub valid_json: Option<f64>,
    #[serde(skip)]
    requests: Vec<Request>,
}

impl Cell {
    pub(super) fn new(labels: Labels, records: Vec<Record>) -> Self {
        let valid_json = valid_json_share(&records);
        let broken_off = records
            .iter()
            .filter(|record| record.outcome() == Some(Outcome::Truncated))
            .count();
        let requests: Vec<_> = records
            .into_iter()
            .flat_map(|record| join(vec![record]))
            .collect();
        let rows = Rows::of(&requests);
        let median = |metric| known_median(&figures(&rows, metric));
        Self {
            labels,
            first_token: figures(&rows, "first_token_ms"),
            broken_off,
            first_content_ms: median("first_content_ms"),
            total_ms: median("total_ms"),
            tokens_per_s: median("tokens_per_s"),
            input_tokens: median("input_tokens"),
            output_tokens: median("output_tokens"),
            hit_rate: median("hit_rate"),
            queue_ms: median("queue_ms"),
            prefill_ms: median("prefill_ms"),
            cold_warm_ratio: None,
            valid_json,
            requests,
        }
    }

    /// The cell's records, without the errors.
    pub fn answers(&self) -> impl Iterator<Item = &Record> {
        self.requests
            .iter()
            .flat_map(Request::records)
            .filter(|record| record.outcome() != Some(Outcome::Error))
    }

    /// The median time to first token, unless it is only a lower bound.
    pub fn median_ms(&self) -> Option<f64> {
        known_median(&self.first_token)
    }

    /// The median of a value that is worked out from each answer.
    pub(super) fn median_of(&self, value: fn(&Record) -> Option<f64>) -> Option<f64> {
        self.answers().filter_map(value).collect::<Figures>().p50
    }

    pub(super) fn figures(&self, metric: &str) -> Figures {
        figures(&Rows::of(&self.requests), metric)
    }
}

/// If a run is interrupted while most of a cell's requests are open, the median is only a lower bound.
fn known_median(figures: &Figures) -> Option<f64> {
    figures.p50.filter(|_| !figures.is_lower_bound("p50"))
}

fn valid_json_share(records: &[Record]) -> Option<f64> {
    let verdicts: Vec<_> = records
        .iter()
        .filter_map(|record| record.entry(Field::Tags, "json"))
        .collect();
    if verdicts.is_empty() {
        return None;
    }
    let valid = verdicts
        .iter()
        .filter(|&&verdict| verdict == "valid")
        .count();
    Some(valid as f64 / verdicts.len() as f64)
}

/// Works out the figures exactly as `firstink report` does.
fn figures(rows: &Rows, metric: &str) -> Figures {
    let query = Query::parse([("metric", metric)], jiff::Timestamp::UNIX_EPOCH)
        .expect("the metric is known");
    report(&query, rows)
        .expect("rows in memory make one group")
        .pop()
        .map(|row| row.figures)
        .unwrap_or_default()
}
