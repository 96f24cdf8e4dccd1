//! The values of a group, each by itself or counted in bins.

use rustc_hash::FxHashMap;

use super::Figures;
use crate::rollup::bins::value_of;
use crate::sample::Sample;

#[derive(Clone, Copy)]
pub enum Amount {
    Exact(f64),
    /// A bin, and how many requests come into it. Those that go out of it count below zero.
    Binned(i16, i64),
}

impl Amount {
    pub fn count(self) -> i64 {
        if let Self::Binned(_, count) = self {
            count
        } else {
            1
        }
    }
}

/// It takes amounts of one sort only.
#[derive(Default)]
pub struct Values {
    exact: Vec<(f64, f64)>,
    /// By bin and by the bits of the weight.
    binned: FxHashMap<(i16, u64), i64>,
}

impl Values {
    pub fn add(&mut self, amount: Amount, weight: f64) {
        match amount {
            Amount::Exact(value) => self.exact.push((value, weight)),
            Amount::Binned(bin, count) => {
                *self.binned.entry((bin, weight.to_bits())).or_default() += count
            }
        }
    }

    /// Fills in the distribution beside `counts`.
    pub fn figures(self, counts: Figures) -> Figures {
        if self.binned.is_empty() {
            return counts.with(self.exact);
        }
        let bins = self.binned.into_iter().filter(|(_, count)| *count > 0);
        let bins: Vec<_> = bins
            .map(|((bin, weight), count)| (value_of(bin), f64::from_bits(weight), count as f64))
            .collect();
        counts.with_sample(
            bins.iter().map(|(.., count)| *count as usize).sum(),
            &Sample::of_counts(&bins),
        )
    }

    pub fn median(self) -> Option<f64> {
        self.figures(Figures::default()).p50
    }
}
