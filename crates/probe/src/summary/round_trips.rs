//! The shortest possible wait, which is that of a request that needs no model, on a new connection.

use firstink_analysis::Figures;
use firstink_core::{Field, Outcome, Record, Span, Value};
use serde::Serialize;

use super::labels::Labels;

/// Medians of the model lists that were asked for beside one model's tiny prompts.
#[derive(Serialize)]
#[non_exhaustive]
pub struct RoundTrip {
    /// The endpoint's name.
    pub channel: String,
    /// The model that got the tiny prompts.
    pub model: String,
    /// The number of lists that arrived.
    pub n: usize,
    /// The number of requests for a list that failed.
    pub errors: usize,
    /// The time to look up the host's name.
    pub dns_ms: Option<f64>,
    /// The time to open the TCP connection.
    pub connect_ms: Option<f64>,
    /// The time for the TLS handshake.
    pub tls_ms: Option<f64>,
    /// The time from the request on the open connection to the list's last byte.
    pub round_trip_ms: Option<f64>,
}

impl RoundTrip {
    pub(super) fn of(labels: &Labels, records: &[Record]) -> Self {
        let with_outcome = |outcome| {
            records
                .iter()
                .filter(move |record| record.outcome() == Some(outcome))
        };
        let round_trips: Figures = with_outcome(Outcome::Completed)
            .filter_map(round_trip_ms)
            .collect();
        Self {
            channel: labels.channel.clone(),
            model: labels.model.clone(),
            n: with_outcome(Outcome::Completed).count(),
            errors: with_outcome(Outcome::Error).count(),
            dns_ms: median_stage_ms(records, "dns"),
            connect_ms: median_stage_ms(records, "connect"),
            tls_ms: median_stage_ms(records, "tls"),
            round_trip_ms: round_trips.p50,
        }
    }
}

fn median_stage_ms(records: &[Record], name: &str) -> Option<f64> {
    let durations: Figures = records
        .iter()
        .flat_map(stages)
        .filter(|span| span.name == name)
        .map(|span| span.end_ms - span.start_ms)
        .collect();
    durations.p50
}

fn round_trip_ms(record: &Record) -> Option<f64> {
    let total_ms = record.number(Field::TotalMs)?;
    let connected_ms = stages(record).last().map_or(0.0, |span| span.end_ms);
    Some((total_ms - connected_ms).max(0.0))
}

fn stages(record: &Record) -> &[Span] {
    if let Some(Value::Spans(spans)) = record.get(Field::Spans) {
        spans
    } else {
        &[]
    }
}
