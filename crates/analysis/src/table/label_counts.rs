//! The most common labels of a column, among any number of different ones.

use std::cmp::Reverse;
use std::collections::HashMap;

use crate::stats::sorting::Sorting;

/// How often each label occurs. Past twice [`Self::KEPT`] different labels, the rarest are
/// forgotten.
#[derive(Debug, Default)]
pub struct LabelCounts(HashMap<String, u64>);

impl LabelCounts {
    /// At least this many labels are kept.
    pub const KEPT: usize = 2_000;

    /// Adds `count` occurrences of a label.
    pub fn add(&mut self, label: &str, count: u64) {
        if let Some(known) = self.0.get_mut(label) {
            *known += count;
            return;
        }
        if self.0.len() >= 2 * Self::KEPT {
            self.0 = std::mem::take(self)
                .sorted(Self::KEPT)
                .into_iter()
                .collect();
        }
        self.0.insert(label.into(), count);
    }

    /// How often a label has occurred.
    pub(crate) fn count(&self, label: &str) -> u64 {
        self.0.get(label).copied().unwrap_or(0)
    }

    pub(crate) fn merge(&mut self, other: Self) {
        for (label, count) in other.0 {
            self.add(&label, count);
        }
    }

    /// The most common labels, from the most common one on.
    pub(crate) fn most_common(self, most: usize) -> Vec<String> {
        let labels = self.sorted(most).into_iter();
        labels.map(|(label, _)| label).collect()
    }

    /// The most common labels with their counts, from the most common one on.
    pub(crate) fn sorted(self, most: usize) -> Vec<(String, u64)> {
        let mut all: Vec<_> = self.0.into_iter().collect();
        all.order_by(|a, b| (Reverse(a.1), &a.0).cmp(&(Reverse(b.1), &b.0)));
        all.truncate(most);
        all
    }
}
