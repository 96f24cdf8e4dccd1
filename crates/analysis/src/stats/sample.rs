//! Percentiles of weighted values.

use super::count::Count;

/// Sorted values. One of weight 3 stands for three equal values, counted in units of the smallest
/// weight, so that equal weights give the ordinary, linearly interpolated percentiles.
pub(crate) struct Sample {
    /// Each value with the last rank that it fills, from 0.
    ranked: Vec<(f64, f64)>,
    /// How many unweighted values would be as informative (Kish's effective size).
    effective_n: f64,
}

impl Sample {
    /// Takes `(value, weight)` pairs, and the count of the requests that they are of.
    pub fn new(mut values: Vec<(f64, f64)>, count: Count) -> Self {
        sort_by_value(&mut values);
        let mut total = 0.0;
        for (_, weight) in &mut values {
            total += *weight / count.least_weight;
            *weight = total - 1.0;
        }
        Self {
            ranked: values,
            effective_n: count.weight * count.weight / count.squares,
        }
    }

    /// The value below which `share` of the sample lies.
    pub fn percentile(&self, share: f64) -> Option<f64> {
        let rank = share * self.ranked.last()?.1;
        let index = self
            .ranked
            .partition_point(|(_, last_rank)| *last_rank < rank);
        let (high, _) = *self.ranked.get(index)?;
        let value = match index.checked_sub(1).map(|index| self.ranked[index]) {
            Some((low, low_rank)) => low + (high - low) * (rank - low_rank).min(1.0),
            None => high,
        };
        Some(rounded(value))
    }

    /// The two values that a percentile lies between. They are the same if it is one of the values.
    pub fn neighbours(&self, share: f64) -> Option<(f64, f64)> {
        let rank = share * self.ranked.last()?.1;
        let at = |rank: f64| {
            let index = self.ranked.partition_point(|(_, last)| *last < rank);
            self.ranked[index.min(self.ranked.len() - 1)].0
        };
        Some((at(rank.floor()), at(rank.ceil())))
    }

    /// A 95% interval for the median that assumes no distribution: the number of values below the
    /// true median is binomial. Under six values, not even the whole range gives 95%.
    pub fn median_interval(&self) -> Option<(f64, f64)> {
        let n = Some(rounded(self.effective_n)).filter(|&n| n >= 6.0)?;
        let rank = ((n - 1.0) / 2.0 - 0.98 * n.sqrt()).floor().max(0.0);
        self.percentile(rank / (n - 1.0))
            .zip(self.percentile(1.0 - rank / (n - 1.0)))
    }
}

/// Enough digits for any clock, without the noise of the arithmetic.
pub fn rounded(value: f64) -> f64 {
    (value * 1e6).round() / 1e6 + 0.0
}

/// Takes `(value, weight)` pairs.
pub fn sort_by_value(pairs: &mut [(f64, f64)]) {
    pairs.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
}
