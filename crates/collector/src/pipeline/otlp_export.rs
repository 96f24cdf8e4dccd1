//! Stores one OTLP export: its model calls as records, and its other spans once their trace has a record.

use std::net::IpAddr;

use super::records::{self, InvalidRecord};
use super::spans;
use crate::arrivals::Unreadable;
use crate::clock::now_ms;
use crate::error::ApiError;
use crate::health::Rejection;
use crate::otlp::export::Export;
use crate::state::Collector;

/// Returns once the calls, and the spans of traces that have a record, are on disk.
pub async fn store(
    collector: &Collector,
    export: Export,
    sender: Option<IpAddr>,
) -> Result<Option<Unreadable>, ApiError> {
    let mut with_record = Vec::new();
    for (trace, spans) in export.traces {
        let mut waiting = collector.traces.waiting();
        waiting.hold(&trace, spans, now_ms());
        if waiting.has_record(&trace) {
            with_record.push(trace);
        }
    }
    let calls = export
        .calls
        .into_iter()
        .map(|call| call.map_err(|error| InvalidRecord::new(Rejection::Invalid, error)))
        .collect();
    // All three steps are taken even if an earlier one has failed.
    let stored = records::store(collector, &collector.servers, sender, calls).await;
    let released = spans::release(collector, with_record).await;
    collector.traces.waiting().make_room();
    let receipt = stored?;
    released?;
    let unreadable = Unreadable::of(&receipt);
    if let Some(Unreadable { count, cause }) = &unreadable {
        collector.traces.count_unreadable(*count);
        tracing::warn!(count, error = cause, "spans of model calls cannot be read");
    }
    Ok(unreadable)
}
