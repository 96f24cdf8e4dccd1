//! Keeps one record from outweighing the others.
//!
//! Anybody can send a record with a tiny `sample_rate`. Real sampling shows as many records with that rate,
//! so a weight is believed only where several records of the same figure are about as heavy, or heavier.

use super::count::Count;

/// It takes this many records for their weight to be believed.
pub const MIN_RECORDS_FOR_WEIGHT: usize = 5;

/// No sample rate is under 1e-9, so no weight reaches 2^30.
const CLASSES: usize = 30;

/// Weights from one power of two up to the next are about the same. Class 0 begins at a weight of 1.
pub fn weight_class(weight: f64) -> usize {
    ((weight as u64).max(1).ilog2() as usize).min(CLASSES - 1)
}

/// The requests of one figure, by the class of their weight.
#[derive(Clone, Debug, Default)]
pub struct WeightClasses([Count; CLASSES]);

impl WeightClasses {
    /// Adds requests whose weights are all in one class.
    pub fn add(&mut self, count: Count) {
        self.0[weight_class(count.least_weight)].merge(count);
    }

    /// Adds the requests of another.
    pub fn merge(&mut self, other: &Self) {
        for (own, more) in self.0.iter_mut().zip(other.0) {
            own.merge(more);
        }
    }

    /// Finds the heaviest class whose weight is believed. With too few requests for that, all
    /// requests get the weight of the lightest class.
    pub fn cap(&self) -> WeightCap {
        let mut cap = WeightCap::default();
        let mut as_heavy = 0;
        for count in self.0.iter().rev().filter(|count| count.n > 0) {
            cap = WeightCap {
                class: weight_class(count.least_weight),
                weight: count.mean_weight(),
            };
            as_heavy += count.n;
            if as_heavy >= MIN_RECORDS_FOR_WEIGHT {
                break;
            }
        }
        cap
    }
}

/// The heaviest class that is believed. A heavier request weighs as those of this class do.
#[derive(Clone, Copy, Debug)]
pub struct WeightCap {
    class: usize,
    weight: f64,
}

impl Default for WeightCap {
    fn default() -> Self {
        Self {
            class: 0,
            weight: 1.0,
        }
    }
}

impl WeightCap {
    /// Finds the cap for some requests. The weights within each count must be in one class.
    pub(crate) fn of(counts: impl IntoIterator<Item = Count>) -> Self {
        let mut classes = WeightClasses::default();
        for count in counts {
            classes.add(count);
        }
        classes.cap()
    }

    /// The weight that a request counts with.
    pub fn limit(self, weight: f64) -> f64 {
        if self.is_capped(weight) {
            self.weight
        } else {
            weight
        }
    }

    /// Whether a weight is not believed.
    pub fn is_capped(self, weight: f64) -> bool {
        weight_class(weight) > self.class
    }

    /// By how much the weights of some requests of one class are scaled.
    pub(crate) fn factor(self, count: Count) -> f64 {
        if self.is_capped(count.least_weight) {
            self.weight / count.mean_weight()
        } else {
            1.0
        }
    }

    /// Some requests of one class, with the weights that they count with.
    pub(crate) fn apply(self, count: Count) -> Count {
        count.scaled(self.factor(count))
    }

    /// The lowest sample rate that is believed.
    pub(crate) fn least_rate(self) -> f64 {
        (1.0 / (2_u64 << self.class) as f64).next_up()
    }
}
