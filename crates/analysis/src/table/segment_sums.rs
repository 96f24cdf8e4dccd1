//! The mean waterfall of many requests. Only means add up to the mean wait.

use std::collections::BTreeMap;

use crate::model::waterfall::segments::Segment;
use crate::stats::sorting::Sorting;

/// The weighted sum of each segment.
#[derive(Debug, Default)]
pub struct SegmentSums {
    weight: f64,
    sums: BTreeMap<String, f64>,
    /// The longest waterfall, which sets the order.
    order: Vec<String>,
}

impl SegmentSums {
    /// Adds requests that all have these segments. `weight` and `sums` are the totals of them all.
    pub fn add(&mut self, names: Vec<String>, weight: f64, sums: &[f64]) {
        self.weight += weight;
        for (name, sum) in names.iter().zip(sums) {
            *self.sums.entry(name.clone()).or_default() += sum;
        }
        self.offer_order(names);
    }

    pub(crate) fn merge(&mut self, other: Self) {
        self.weight += other.weight;
        for (name, sum) in other.sums {
            *self.sums.entry(name).or_default() += sum;
        }
        self.offer_order(other.order);
    }

    fn offer_order(&mut self, names: Vec<String>) {
        // Of two equally long lists the alphabetically first wins, so the order of the rows does not matter.
        let wins_tie = names.len() == self.order.len() && names < self.order;
        if names.len() > self.order.len() || wins_tie {
            self.order = names;
        }
    }

    pub(crate) fn means(self) -> Vec<Segment> {
        let mut sums: Vec<_> = self.sums.into_iter().collect();
        sums.order_by_key(|(name, _)| {
            let position = self.order.iter().position(|it| it == name);
            position.unwrap_or(usize::MAX)
        });
        let mean = |(name, sum): (String, f64)| Segment {
            name,
            ms: sum / self.weight,
        };
        sums.into_iter().map(mean).collect()
    }
}
