//! The calls that were made alike, and their figures.

use firstink_analysis::{Figures, Query, Request, Rows, join, report};
use firstink_core::{Field, Outcome, Record};
use serde::Serialize;

/// What the calls of a cell have in common. A text that they lack is empty.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "they are the record's fields")]
pub struct Labels {
    pub experiment: String,
    pub model: String,
    pub channel: String,
    pub variant: String,
    pub target_tokens: Option<u64>,
    pub concurrency: Option<u64>,
    pub phase: String,
}

/// One line of the summary. Single figures are medians.
#[derive(Serialize)]
#[non_exhaustive]
pub struct Cell {
    /// Which calls.
    #[serde(flatten)]
    pub labels: Labels,
    /// Of `first_token_ms`.
    #[serde(flatten)]
    pub first_token: Figures,
    /// Streams that ended before their end.
    pub broken_off: usize,
    /// To the first answer text.
    pub first_content_ms: Option<f64>,
    /// To the end of the answer.
    pub total_ms: Option<f64>,
    /// The decode rate of one stream.
    pub tokens_per_s: Option<f64>,
    /// By the server's count.
    pub input_tokens: Option<f64>,
    /// By the server's count.
    pub output_tokens: Option<f64>,
    /// The share of the prompt that was cached.
    pub hit_rate: Option<f64>,
    /// By the server's account.
    pub queue_ms: Option<f64>,
    /// By the server's account.
    pub prefill_ms: Option<f64>,
    /// In a warm cell, the cold calls' first token over its own.
    pub cold_warm_ratio: Option<f64>,
    /// The share of the answers that parse, where JSON was asked for.
    pub valid_json: Option<f64>,
    #[serde(skip)]
    requests: Vec<Request>,
}

impl Labels {
    pub(super) fn of(record: &Record) -> Self {
        let [experiment, model, channel, variant, phase] = [
            Field::Experiment,
            Field::Model,
            Field::Channel,
            Field::Variant,
            Field::Phase,
        ]
        .map(|field| record.text(field).unwrap_or_default().to_owned());
        let [target_tokens, concurrency] = [Field::TargetTokens, Field::Concurrency]
            .map(|field| record.number(field).map(|it| it as u64));
        Self {
            experiment,
            model,
            channel,
            variant,
            target_tokens,
            concurrency,
            phase,
        }
    }
}

impl Cell {
    pub(super) fn new(labels: Labels, records: Vec<Record>) -> Self {
        let verdicts: Vec<_> = records
            .iter()
            .filter_map(|record| record.entry(Field::Tags, "json"))
            .collect();
        let valid = verdicts
            .iter()
            .filter(|&&verdict| verdict == "valid")
            .count();
        let valid_json = (!verdicts.is_empty()).then(|| valid as f64 / verdicts.len() as f64);
        let broken_off = records
            .iter()
            .filter(|record| record.outcome() == Some(Outcome::Truncated))
            .count();
        let requests: Vec<_> = records
            .into_iter()
            .flat_map(|record| join(vec![record]))
            .collect();
        let rows = Rows::of(&requests);
        let median = |metric| figures(&rows, metric).p50;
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

    /// The records that are no error.
    pub fn answers(&self) -> impl Iterator<Item = &Record> {
        self.requests
            .iter()
            .flat_map(Request::records)
            .filter(|record| record.outcome() != Some(Outcome::Error))
    }

    pub(super) fn figures(&self, metric: &str) -> Figures {
        figures(&Rows::of(&self.requests), metric)
    }
}

/// Just as `firstink report` has them.
fn figures(rows: &Rows, metric: &str) -> Figures {
    let query = Query::parse([("metric", metric)], jiff::Timestamp::UNIX_EPOCH)
        .expect("the metric is known");
    report(&query, rows)
        .expect("rows in memory make one group")
        .pop()
        .map(|row| row.figures)
        .unwrap_or_default()
}
