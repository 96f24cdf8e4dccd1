//! A counter cannot take anything back, so an `abandoned` record waits for its final one.

use std::collections::{HashSet, VecDeque};

use firstink_analysis::ABANDONED_GRACE_MS;

/// At most this many ids wait, and as many are remembered as counted. Beyond that, the oldest fall due early
/// or are forgotten.
const MAX_IDS: usize = 100_000;

#[derive(Default)]
pub struct Grace {
    /// Each id with the time at which it came, the oldest first.
    waiting: VecDeque<(f64, String)>,
    /// The latest ids that were counted, and whose records may yet be replaced.
    counted: HashSet<String>,
    /// What `counted` held when it was last full.
    older_counted: HashSet<String>,
}

impl Grace {
    pub fn wait_for(&mut self, id: &str, now_ms: f64) {
        self.waiting.push_back((now_ms, id.into()));
    }

    /// Like [`Self::wait_for`], for a time that is not after that of any id which waits already.
    pub fn wait_since_start(&mut self, id: &str, started_ms: f64) {
        self.waiting.push_front((started_ms, id.into()));
    }

    pub fn take_due(&mut self, now_ms: f64) -> Vec<String> {
        let expired = self
            .waiting
            .partition_point(|(arrived_ms, _)| now_ms - arrived_ms >= ABANDONED_GRACE_MS);
        let excess = self.waiting.len().saturating_sub(MAX_IDS);
        let due = self.waiting.drain(..expired.max(excess));
        due.map(|(_, id)| id).collect()
    }

    pub fn remember(&mut self, id: &str) {
        if self.counted.len() >= MAX_IDS / 2 {
            self.older_counted = std::mem::take(&mut self.counted);
        }
        self.counted.insert(id.into());
    }

    pub fn has_counted(&self, id: &str) -> bool {
        self.counted.contains(id) || self.older_counted.contains(id)
    }
}
