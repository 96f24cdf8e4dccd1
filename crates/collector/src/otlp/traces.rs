//! The spans that wait for a record, and the count of those that were lost.

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::waiting::Waiting;

#[derive(Default)]
pub struct Traces {
    waiting: Mutex<Waiting>,
    unreadable: AtomicU64,
}

impl Traces {
    pub fn waiting(&self) -> MutexGuard<'_, Waiting> {
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn count_unreadable(&self, count: u64) {
        self.unreadable.fetch_add(count, Relaxed);
    }
}

/// Writes the counter of lost spans in Prometheus's text format.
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
