//! Stores the spans of the traces that have a record, and counts those that cannot be used.

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::task::spawn_blocking;
use tokio::time::sleep;

use super::waiting::Waiting;
use crate::metrics::now_ms;
use crate::{Collector, Refusal};

const LOOK_UP_EVERY: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Traces {
    waiting: Mutex<Waiting>,
    unreadable: AtomicU64,
}

impl Traces {
    pub(super) fn waiting(&self) -> MutexGuard<'_, Waiting> {
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn count_unreadable(&self, count: u64) {
        self.unreadable.fetch_add(count, Relaxed);
    }
}

/// As Prometheus reads it.
impl fmt::Display for Traces {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = "firstink_spans_lost_total";
        writeln!(
            f,
            "# HELP {name} Model calls that could not be read, and spans that a limit has dropped."
        )?;
        writeln!(f, "# TYPE {name} counter")?;
        writeln!(
            f,
            "{name}{{reason=\"unreadable\"}} {}",
            self.unreadable.load(Relaxed)
        )?;
        writeln!(f, "{name}{{reason=\"limit\"}} {}", self.waiting().dropped)
    }
}

/// Stores the spans that have waited for a record of one of these traces. After an error they wait on.
pub async fn release(collector: &Collector, traces: Vec<String>) -> Result<(), Refusal> {
    let take = |trace: String| Some((collector.traces.waiting().want(&trace)?, trace));
    let released: Vec<_> = traces.into_iter().filter_map(take).collect();
    let records = released
        .iter()
        .flat_map(|(held, trace)| held.records(trace, now_ms()))
        .collect();
    let result = collector.writer.insert(records).await;
    if result.is_err() {
        for (held, trace) in released {
            collector.traces.waiting().hold(&trace, held, now_ms());
        }
    }
    result.map(drop)
}

/// Asks the store for the traces that are waiting, and drops those that have waited in vain.
pub async fn keep_looking_up(collector: Arc<Collector>) {
    loop {
        sleep(LOOK_UP_EVERY).await;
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
