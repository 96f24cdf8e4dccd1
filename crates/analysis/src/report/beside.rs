//! What explains a group's percentiles: how many requests succeeded, and what the cache did.

use firstink_core::{Field, Outcome};
use serde::{Deserialize, Serialize};

use super::has_no_content;
use super::values::{Amount, Values};
use crate::Metric;
use crate::dimension::cache;
use crate::request::View;
use crate::sample::rounded;

/// The figures of a group that are no percentile of its metric.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Beside {
    /// Warm-up requests, which count nowhere else.
    pub warm_up: usize,
    /// The share that completed, of those that nobody gave up.
    pub success_rate: Option<f64>,
    /// The median share of a prompt that was cached.
    pub hit_rate: Option<f64>,
    /// The median of the cold requests over that of the warm ones.
    pub cold_warm_ratio: Option<f64>,
}

impl Beside {
    pub(crate) fn of(metric: Metric, views: &[View], warm_up: usize) -> Self {
        let mut all = Circumstances::default();
        for (&view, traits) in views.iter().map(|view| (view, Traits::of(*view))) {
            all.count(traits, 1);
            metric
                .of(view)
                .into_iter()
                .for_each(|value| all.add(traits, Amount::Exact(value)));
            Metric::HIT_RATE
                .of(view)
                .into_iter()
                .for_each(|rate| all.add_hit_rate(traits, Amount::Exact(rate)));
        }
        all.beside(warm_up)
    }
}

/// What decides how a request counts.
#[derive(Clone, Copy)]
pub(super) struct Traits {
    pub outcome: Outcome,
    pub weight: f64,
    pub has_no_content: bool,
    /// 0 for cold and 1 for warm: as an experiment meant it, and as the cache had it.
    pub warmth: [Option<usize>; 2],
}

impl Traits {
    pub fn of(view: View) -> Self {
        let phase = ["cold", "warm"]
            .iter()
            .position(|&phase| view.text(Field::Phase) == Some(phase));
        let state = cache(view);
        let warmth = [
            phase,
            ["miss", "hit"].iter().position(|&other| other == state),
        ];
        Self {
            outcome: view.outcome(),
            weight: view.weight(),
            has_no_content: has_no_content(view),
            warmth,
        }
    }
}

/// What a [`Beside`] is made from.
#[derive(Default)]
pub(super) struct Circumstances {
    completed: f64,
    failed: f64,
    with_phase: i64,
    hit_rates: Values,
    /// By [`Traits::warmth`].
    by_warmth: [[Values; 2]; 2],
}

impl Circumstances {
    pub fn count(&mut self, traits: Traits, count: i64) {
        self.with_phase += traits.warmth[0].map_or(0, |_| count);
        match traits.outcome {
            Outcome::Completed => self.completed += traits.weight * count as f64,
            Outcome::Error | Outcome::Truncated => self.failed += traits.weight * count as f64,
            _ => {}
        }
    }

    pub fn add(&mut self, traits: Traits, amount: Amount) {
        for (values, warmth) in self.by_warmth.iter_mut().zip(traits.warmth) {
            warmth
                .into_iter()
                .for_each(|warmth| values[warmth].add(amount, traits.weight));
        }
    }

    pub fn add_hit_rate(&mut self, traits: Traits, rate: Amount) {
        self.hit_rates.add(rate, traits.weight);
    }

    pub fn beside(self, warm_up: usize) -> Beside {
        // What an experiment meant goes before what the cache did, so that a useless cache gives 1.
        let [by_phase, by_cache] = self.by_warmth;
        let [cold, warm] = if self.with_phase > 0 {
            by_phase
        } else {
            by_cache
        }
        .map(Values::median);
        Beside {
            warm_up,
            success_rate: ratio(
                Some(self.completed),
                Some(rounded(self.completed + self.failed)),
            ),
            hit_rate: self.hit_rates.median(),
            cold_warm_ratio: ratio(cold, warm),
        }
    }
}

fn ratio(part: Option<f64>, whole: Option<f64>) -> Option<f64> {
    Some(rounded(part? / whole.filter(|&whole| whole > 0.0)?))
}
