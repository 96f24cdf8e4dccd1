//! Percentiles of weighted values, of which some may be censored.

use std::ops::Range;

use super::count::Count;
use super::sorting::sort_by_value;
use super::survival::Survival;

/// With fewer values, not even their whole range is a 95% interval for the median.
const MIN_N_FOR_INTERVAL: f64 = 6.0;
/// A 95% interval reaches this many times √n ranks from the median: 1.96 standard deviations of √n / 2.
const RANKS_PER_ROOT_N: f64 = 0.98;

/// Sorted values. One of weight 3 stands for three equal values, counted in units of the smallest
/// weight, so that equal weights give the ordinary, linearly interpolated percentiles.
pub(crate) struct Sample {
    /// Each value with the last rank that it fills, from 0.
    ranked: Vec<(f64, f64)>,
    /// The weight of one rank.
    unit: f64,
    /// The indexes of the values that are only lower bounds.
    bounds: Range<usize>,
    /// How many unweighted and uncensored values would say as much about the median.
    effective_n: f64,
}

/// The ends of a 95% interval. An end is `None` if it is not known.
pub type Interval = [Option<f64>; 2];

impl Sample {
    /// Takes `(value, weight)` pairs, and the count of the requests that they are of.
    pub fn new(mut values: Vec<(f64, f64)>, count: Count) -> Self {
        sort_by_value(&mut values);
        let mut sample = Self {
            ranked: Vec::with_capacity(values.len()),
            unit: count.least_weight,
            bounds: 0..0,
            effective_n: count.effective_n(),
        };
        for (value, weight) in values {
            sample.push(value, weight);
        }
        sample
    }

    /// Creates a sample that also has `censored` pairs, whose values are only lower bounds. `count`
    /// covers both lists.
    pub fn censored(values: Vec<(f64, f64)>, censored: Vec<(f64, f64)>, count: Count) -> Self {
        if censored.is_empty() {
            return Self::new(values, count);
        }
        let survival = Survival::of(values, censored);
        let masses = survival.masses(count.squares / count.weight);
        let mut sample = Self::new(masses.known, count);
        sample.effective_n *= survival.efficiency_at_median();
        sample.bounds = sample.ranked.len()..sample.ranked.len() + masses.bounds.len();
        for (value, weight) in masses.bounds {
            sample.push(value, weight);
        }
        sample
    }

    /// Adds a value that is no less than any so far.
    pub fn push(&mut self, value: f64, weight: f64) {
        let last_rank = self.ranked.last().map_or(-1.0, |(_, rank)| *rank);
        self.ranked.push((value, last_rank + weight / self.unit));
    }

    /// The value below which `share` of the sample lies.
    pub fn percentile(&self, share: f64) -> Option<f64> {
        let rank = self.rank_of(share)?;
        let index = self.index_of(rank);
        let (high, _) = self.ranked[index];
        let value = match index.checked_sub(1).map(|index| self.ranked[index]) {
            Some((low, low_rank)) => low + (high - low) * (rank - low_rank).min(1.0),
            None => high,
        };
        Some(rounded(value))
    }

    /// Whether so much is censored that [`Self::percentile`] is only a lower bound.
    pub fn is_lower_bound(&self, share: f64) -> bool {
        let index = self.rank_of(share).map(|rank| self.index_of(rank));
        index.is_some_and(|index| self.bounds.contains(&index))
    }

    /// The two values that a percentile lies between. They are the same if it is one of the values.
    pub fn neighbours(&self, share: f64) -> Option<(f64, f64)> {
        let rank = self.rank_of(share)?;
        let at = |rank: f64| self.ranked[self.index_of(rank)].0;
        Some((at(rank.floor()), at(rank.ceil())))
    }

    /// An interval for the median that assumes no distribution: the number of values below the true median
    /// is binomial.
    ///
    /// `design_effect` is the factor by which the variance exceeds that of independent values.
    pub fn median_interval(&self, design_effect: f64) -> Interval {
        let n = rounded(self.effective_n / design_effect);
        if n < MIN_N_FOR_INTERVAL {
            return [None, None];
        }
        let rank = ((n - 1.0) / 2.0 - RANKS_PER_ROOT_N * n.sqrt())
            .floor()
            .max(0.0);
        let low = rank / (n - 1.0);
        let high = 1.0 - low;
        [
            self.percentile(low),
            self.percentile(high).filter(|_| !self.is_lower_bound(high)),
        ]
    }

    fn rank_of(&self, share: f64) -> Option<f64> {
        Some(share * self.ranked.last()?.1)
    }

    fn index_of(&self, rank: f64) -> usize {
        let index = self.ranked.partition_point(|(_, last)| *last < rank);
        index.min(self.ranked.len() - 1)
    }
}

/// Rounds to six decimals, which is enough for any clock and drops floating-point noise. Adding
/// zero turns -0 into 0.
pub fn rounded(value: f64) -> f64 {
    (value * 1e6).round() / 1e6 + 0.0
}
