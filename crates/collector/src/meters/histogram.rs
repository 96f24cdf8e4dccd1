//! A histogram with weights. The usual libraries count each value as one, but a sampled record stands for more.

/// Weighted counts in fixed buckets.
#[derive(Clone, Debug)]
pub struct Histogram {
    /// The highest value of each bucket but the last.
    pub bounds: &'static [f64],
    /// The weighted sum of all values.
    pub sum: f64,
    /// The count of each bucket by itself, not cumulative.
    pub counts: Vec<f64>,
}

impl Histogram {
    pub(super) fn new(bounds: &'static [f64]) -> Self {
        Self {
            bounds,
            sum: 0.0,
            counts: vec![0.0; bounds.len() + 1],
        }
    }

    pub(super) fn add(&mut self, value: f64, weight: f64) {
        self.counts[self.bounds.partition_point(|&bound| bound < value)] += weight;
        self.sum += value * weight;
    }

    /// For each bucket, the count of it and of all below.
    pub(super) fn cumulative_counts(&self) -> impl Iterator<Item = f64> {
        self.counts.iter().scan(0.0, |total, count| {
            *total += count;
            Some(*total)
        })
    }

    /// The count of all values.
    pub fn count(&self) -> f64 {
        self.counts.iter().sum()
    }
}
