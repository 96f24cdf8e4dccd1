//! The requests that were answered or were given up late, in the order of their values.

use super::cases::{Case, Trouble, total_weight};
use crate::stats::count::Count;
use crate::stats::sorting::Sorting;

pub struct SortedWaits<'a> {
    pub all: Vec<Case<'a>>,
    /// How many of them are within the budget.
    fast_count: usize,
}

impl<'a> SortedWaits<'a> {
    pub fn of(cases: &[Case<'a>]) -> Self {
        let waits = cases.iter().filter(|it| it.has(Trouble::Slow).is_some());
        let mut all: Vec<_> = waits.copied().collect();
        all.order_by(|a, b| a.ms.total_cmp(&b.ms));
        Self {
            fast_count: all.partition_point(|case| case.trouble.is_none()),
            all,
        }
    }

    pub fn fast(&self) -> &[Case<'a>] {
        &self.all[..self.fast_count]
    }

    pub fn slow(&self) -> &[Case<'a>] {
        &self.all[self.fast_count..]
    }

    /// Resamples the waits into values of equal weight with the same distribution. There are no
    /// more of them than `most`, or than the effective sample size.
    pub fn unweighted(&self, most: usize) -> Vec<f64> {
        let mut count = Count::default();
        for case in &self.all {
            count.merge(Count::of(1, case.weight));
        }
        let step = count.weight / count.effective_n().min(most as f64);
        let mut values = Vec::new();
        let mut reached = 0.0;
        for case in &self.all {
            reached += case.weight;
            values.resize((reached / step).round() as usize, case.ms);
        }
        values
    }
}

/// The value below which this share of the weight lies. The cases must be sorted by their values,
/// and not empty.
pub fn percentile(cases: &[Case], share: f64) -> f64 {
    let mut remaining = share * total_weight(cases);
    for case in cases {
        remaining -= case.weight;
        if remaining < 0.0 {
            return case.ms;
        }
    }
    cases[cases.len() - 1].ms
}
