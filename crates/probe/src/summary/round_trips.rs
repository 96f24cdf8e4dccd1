//! The floor under every wait: a request that needs no model, on a new connection.

use firstink_analysis::Figures;
use firstink_core::{Field, Outcome, Record, Span, Value};
use serde::Serialize;

use super::Labels;

/// Medians of the model lists that were asked for beside one model's tiny prompts.
#[derive(Serialize)]
#[non_exhaustive]
pub struct RoundTrip {
    /// The endpoint.
    pub channel: String,
    /// That model.
    pub model: String,
    /// The lists that came.
    pub n: usize,
    /// Those that did not.
    pub errors: usize,
    /// To look the name up.
    pub dns_ms: Option<f64>,
    /// For TCP.
    pub connect_ms: Option<f64>,
    /// For the handshake of TLS.
    pub tls_ms: Option<f64>,
    /// From the request on the open connection to the list's last byte.
    pub round_trip_ms: Option<f64>,
}

impl RoundTrip {
    pub(super) fn of(labels: &Labels, records: &[Record]) -> Self {
        let with = |outcome| {
            records
                .iter()
                .filter(move |record| record.outcome() == Some(outcome))
        };
        let stage = |name: &str| {
            let spans = records
                .iter()
                .flat_map(stages)
                .filter(|span| span.name == name);
            spans
                .map(|span| span.end_ms - span.start_ms)
                .collect::<Figures>()
                .p50
        };
        let rest = |record: &Record| {
            Some(
                (record.number(Field::TotalMs)?
                    - stages(record).last().map_or(0.0, |span| span.end_ms))
                .max(0.0),
            )
        };
        Self {
            channel: labels.channel.clone(),
            model: labels.model.clone(),
            n: with(Outcome::Completed).count(),
            errors: with(Outcome::Error).count(),
            dns_ms: stage("dns"),
            connect_ms: stage("connect"),
            tls_ms: stage("tls"),
            round_trip_ms: with(Outcome::Completed)
                .filter_map(rest)
                .collect::<Figures>()
                .p50,
        }
    }
}

fn stages(record: &Record) -> &[Span] {
    if let Some(Value::Spans(spans)) = record.get(Field::Spans) {
        spans
    } else {
        &[]
    }
}
