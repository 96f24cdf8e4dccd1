//! Stores the waiting spans of each trace that gets a record, and drops those of traces that get none.

use std::sync::Arc;
use std::time::Duration;

use tokio::task::spawn_blocking;
use tokio::time::sleep;

use crate::clock::now_ms;
use crate::error::ApiError;
use crate::state::Collector;

const LOOKUP_INTERVAL: Duration = Duration::from_secs(1);

/// Stores the spans that have waited for a record of one of these traces. After an error they go on waiting.
pub async fn release(collector: &Collector, traces: Vec<String>) -> Result<(), ApiError> {
    let mut released = Vec::new();
    for trace in traces {
        if let Some(spans) = collector.traces.waiting().release(&trace) {
            released.push((trace, spans));
        }
    }
    let records = released
        .iter()
        .flat_map(|(trace, spans)| spans.records(trace, now_ms()))
        .collect();
    if let Err(error) = collector.writer.insert(records).await {
        for (trace, spans) in released {
            collector.traces.waiting().hold(&trace, spans, now_ms());
        }
        return Err(error);
    }
    Ok(())
}

/// Asks the store for the traces that are waiting, and drops those that have waited in vain.
pub async fn keep_looking_up(collector: Arc<Collector>) {
    loop {
        sleep(LOOKUP_INTERVAL).await;
        let (due, expired) = collector.traces.waiting().due(now_ms());
        if due.is_empty() {
            continue;
        }
        let store = collector.store.clone();
        let look_up = move || store.known_traces(&Vec::from_iter(due.iter().map(String::as_str)));
        let known = match spawn_blocking(look_up).await {
            Ok(Ok(known)) => known,
            Ok(Err(error)) => {
                tracing::error!(%error, "cannot look up the traces of waiting spans");
                Default::default()
            }
            Err(_) => return,
        };
        for trace in expired.iter().filter(|&trace| !known.contains(trace)) {
            collector.traces.waiting().take(trace);
        }
        // The writer has logged a failure, and the spans are tried again.
        let _ = release(&collector, known.into_iter().collect()).await;
    }
}
