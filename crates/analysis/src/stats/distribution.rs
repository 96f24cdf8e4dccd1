//! The weighted values of some requests. Two distributions merge into that of all their requests.

use super::bins::Bins;
use super::count::Count;
use super::sample::Sample;
use super::sorting::sort_by_value;

/// Up to this many values take less memory than bins do, and so are kept as they are.
pub const MAX_UNBINNED_VALUES: usize = 256;

/// Whether values may be rounded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Precision {
    /// Values are kept exactly.
    #[default]
    Exact,
    /// Values may be rounded by at most 0.45%.
    Rounded,
    /// Values are not kept at all, since only their mean is wanted.
    MeanOnly,
}

/// Values, each with a weight.
#[derive(Clone, Debug, Default)]
pub struct Distribution {
    count: Count,
    /// The `(value, weight)` pairs that are not in `bins`.
    listed: Vec<(f64, f64)>,
    bins: Option<Box<Bins>>,
    /// The largest value, which is never rounded.
    greatest: Option<f64>,
    /// The weighted sum of the values that are not kept.
    sum: f64,
}

impl Distribution {
    /// Takes `(value, weight)` pairs, the count of the requests that they are of, and the largest of their values.
    pub fn of(entries: Vec<(f64, f64)>, count: Count, greatest: f64, precision: Precision) -> Self {
        let mut all = Self {
            count,
            ..Self::default()
        };
        if precision == Precision::MeanOnly {
            all.sum = weighted_sum(&entries);
            return all;
        }
        all.listed = entries;
        all.greatest = Some(greatest);
        if precision == Precision::Rounded && all.listed.len() > MAX_UNBINNED_VALUES {
            all.move_to_bins();
        }
        all
    }

    /// Adds one request.
    pub(crate) fn add(&mut self, value: f64, weight: f64, precision: Precision) {
        self.add_all(&[value], weight, precision);
    }

    /// Adds a request of this weight for each value.
    pub(crate) fn add_all(&mut self, mut values: &[f64], weight: f64, precision: Precision) {
        if values.is_empty() {
            return;
        }
        let count = Count::of(values.len(), weight);
        if precision == Precision::MeanOnly {
            self.count.merge(count);
            self.sum += weight * values.iter().sum::<f64>();
            return;
        }
        self.merge_totals(count, self.greatest_with(values));
        while self.bins.is_none()
            && let Some(&value) = values.split_off_first()
        {
            self.list(value, weight, precision);
        }
        if let Some(bins) = &mut self.bins {
            bins.add_all(values, weight);
        }
    }

    fn greatest_with(&self, values: &[f64]) -> Option<f64> {
        // Few batches have a new greatest value. The test counts, and does not search, because a
        // processor can count several values at once.
        let known = self.greatest.unwrap_or(f64::NEG_INFINITY);
        if values.iter().filter(|&&value| value > known).count() == 0 {
            return self.greatest;
        }
        values.iter().copied().reduce(f64::max)
    }

    fn merge_totals(&mut self, count: Count, greatest: Option<f64>) {
        self.count.merge(count);
        if greatest > self.greatest {
            self.greatest = greatest;
        }
    }

    fn list(&mut self, value: f64, weight: f64, precision: Precision) {
        if self.listed.len() >= MAX_UNBINNED_VALUES && self.listed.len() == self.listed.capacity() {
            if precision == Precision::Rounded {
                self.move_to_bins();
            } else {
                self.merge_equal_values();
            }
        }
        self.listed.push((value, weight));
    }

    /// Merges the pairs that have the same value. Times are in tenths of a ms, so even millions of
    /// them have few different values.
    fn merge_equal_values(&mut self) {
        sort_by_value(&mut self.listed);
        self.listed.dedup_by(|later, kept| {
            let is_equal = later.0 == kept.0;
            if is_equal {
                kept.1 += later.1;
            }
            is_equal
        });
        // Without room to grow, the next value would have them sorted again.
        self.listed.reserve_exact(self.listed.len());
    }

    fn move_to_bins(&mut self) {
        let bins = self.bins.get_or_insert_default();
        for (value, weight) in std::mem::take(&mut self.listed) {
            bins.add(value, weight);
        }
    }

    /// Adds the requests of another.
    pub fn merge(&mut self, other: &Self) {
        self.merge_totals(other.count, other.greatest);
        self.sum += other.sum;
        self.listed.extend(&other.listed);
        if let Some(bins) = &other.bins {
            self.bins.get_or_insert_default().merge(bins);
        }
        if self.bins.is_some() {
            self.move_to_bins();
        }
    }

    /// Adds the requests of another distribution, with their weights multiplied by `factor`.
    pub(crate) fn merge_scaled(&mut self, other: &Self, factor: f64) {
        if factor == 1.0 {
            self.merge(other);
            return;
        }
        let entries = other.entries().into_iter();
        self.merge(&Self {
            count: other.count.scaled(factor),
            listed: entries.map(|(value, it)| (value, it * factor)).collect(),
            bins: None,
            greatest: other.greatest,
            sum: other.sum * factor,
        });
    }

    /// How many requests it holds.
    pub fn count(&self) -> Count {
        self.count
    }

    /// Its `(value, weight)` pairs, in any order.
    pub fn entries(&self) -> Vec<(f64, f64)> {
        let mut entries = self.bins.as_ref().map_or_else(Vec::new, |it| it.entries());
        entries.extend(&self.listed);
        let top = entries.iter().map(|(value, _)| *value).reduce(f64::max);
        if top != self.greatest
            && let Some(greatest) = self.greatest
        {
            // The last bin has the largest value, and no rounded one may lie beyond that.
            for (value, _) in &mut entries {
                if Some(*value) == top || *value > greatest {
                    *value = greatest;
                }
            }
        }
        entries
    }

    pub(crate) fn mean(&self) -> Option<f64> {
        let sum = self.sum + weighted_sum(&self.entries());
        (self.count.n > 0).then(|| sum / self.count.weight)
    }

    pub(crate) fn sample(&self) -> Sample {
        Sample::new(self.entries(), self.count)
    }

    /// The memory that its values take.
    pub(crate) fn bytes(&self) -> usize {
        let in_bins = self.bins.as_ref().map_or(0, |bins| bins.bytes());
        in_bins + self.listed.capacity() * size_of::<(f64, f64)>()
    }
}

fn weighted_sum(entries: &[(f64, f64)]) -> f64 {
    entries.iter().map(|(value, weight)| value * weight).sum()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::{Distribution, Precision};

    fn of(values: &[(u16, u8)], precision: Precision) -> Distribution {
        let mut distribution = Distribution::default();
        for &(value, weight) in values {
            distribution.add(value.into(), weight.into(), precision);
        }
        distribution
    }

    proptest! {
        #[test]
        fn parts_merge_into_the_whole(values in prop::collection::vec((0..900_u16, 1..4_u8), 1..2000), cut in 0.0..1.0) {
            let (first, second) = values.split_at((values.len() as f64 * cut) as usize);
            let whole = of(&values, Precision::Exact);
            let mut sums = of(first, Precision::MeanOnly);
            sums.merge(&of(second, Precision::MeanOnly));
            prop_assert_eq!(sums.mean(), whole.mean());
            for (precision, tolerance) in [(Precision::Exact, 0.0), (Precision::Rounded, 0.005)] {
                let mut merged = of(first, precision);
                merged.merge(&of(second, precision));
                prop_assert_eq!(merged.count(), whole.count());
                for share in [0.0, 0.5, 0.99, 1.0] {
                    let [found, exact] = [&merged, &whole].map(|it| it.sample().percentile(share).unwrap());
                    prop_assert!((found - exact).abs() <= exact * tolerance, "{found} for {exact}");
                }
            }
        }
    }
}
