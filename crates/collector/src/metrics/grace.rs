//! A counter cannot take anything back, so an `abandoned` record waits for its final one.

use std::collections::{HashSet, VecDeque};

use firstink_analysis::ABANDONED_GRACE_MS;

/// Of ids that wait, and of those that were counted. Past it, one falls due early or is forgotten.
const MOST: usize = 100_000;

#[derive(Default)]
pub struct Grace {
    /// Each id with the time at which it came, the oldest first.
    waiting: VecDeque<(f64, String)>,
    /// The latest that were counted and may yet be replaced, and those before them.
    counted: [HashSet<String>; 2],
}

impl Grace {
    pub fn wait_for(&mut self, id: &str, now_ms: f64) {
        self.waiting.push_back((now_ms, id.into()));
    }

    pub fn take_due(&mut self, now_ms: f64) -> Vec<String> {
        let due = self
            .waiting
            .partition_point(|(came_ms, _)| now_ms - came_ms >= ABANDONED_GRACE_MS);
        self.waiting
            .drain(..due.max(self.waiting.len().saturating_sub(MOST)))
            .map(|(_, id)| id)
            .collect()
    }

    pub fn remember(&mut self, id: &str) {
        if self.counted[0].len() >= MOST / 2 {
            self.counted = [HashSet::new(), std::mem::take(&mut self.counted[0])];
        }
        self.counted[0].insert(id.into());
    }

    pub fn has_counted(&self, id: &str) -> bool {
        self.counted.iter().any(|ids| ids.contains(id))
    }
}
