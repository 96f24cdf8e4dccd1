//! What explains a group's percentiles: how many requests succeeded, and what the cache did.

use firstink_core::{Field, Outcome};
use serde::{Deserialize, Serialize};

use crate::dimension::cache;
use crate::request::View;
use crate::sample::rounded;
use crate::{Figures, Metric};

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
        let weight = |outcomes: &[Outcome]| -> f64 {
            views.iter().filter(|view| outcomes.contains(&view.outcome())).map(|view| view.weight()).sum()
        };
        let (completed, failed) = (weight(&[Outcome::Completed]), weight(&[Outcome::Error, Outcome::Truncated]));
        // What an experiment meant goes before what the cache did, so that a useless cache gives 1.
        let has_phases = views.iter().any(|view| matches!(view.text(Field::Phase), Some("cold" | "warm")));
        let [cold, warm] = [("cold", "miss"), ("warm", "hit")].map(|(phase, state)| {
            let is_it =
                |view: &View| if has_phases { view.text(Field::Phase) == Some(phase) } else { cache(*view) == state };
            Figures::of(metric, &views.iter().copied().filter(is_it).collect::<Vec<_>>()).p50
        });
        Self {
            warm_up,
            success_rate: ratio(Some(completed), Some(completed + failed)),
            hit_rate: Figures::of(Metric::HIT_RATE, views).p50,
            cold_warm_ratio: ratio(cold, warm),
        }
    }
}

fn ratio(part: Option<f64>, whole: Option<f64>) -> Option<f64> {
    Some(rounded(part? / whole.filter(|&whole| whole > 0.0)?))
}
