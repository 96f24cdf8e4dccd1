//! Whether fewer people give up under one variant than under the base.

use serde::{Deserialize, Serialize};

use crate::stats::change::Change;
use crate::stats::figures::Figures;
use crate::stats::proportion::Z_95;
use crate::stats::sample::rounded;
use crate::stats::sequential::{growth_needed, radius};

/// The chance of any false winner in an experiment, however often it is looked at.
const FALSE_WINNERS: f64 = 0.05;

/// Two rates that are known to be closer than this are alike.
const MARGIN: f64 = 0.01;

/// With fewer visits or people in an arm, the interval cannot be trusted.
pub const MIN_VISITS: f64 = 20.0;

/// An arm's rate of giving up, minus that of the base.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub difference: f64,
    /// The ends of an interval that holds however often it is looked at.
    pub low: f64,
    pub high: f64,
    pub verdict: ArmVerdict,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum ArmVerdict {
    Better,
    Worse,
    /// The rates are within a point of each other.
    Alike,
    /// If the difference stays as it is, a verdict comes with about this many times the answers.
    Open {
        growth: f64,
    },
}

impl Finding {
    /// `visits` are those of the smaller arm, or its people if they are fewer. `comparisons` is how many arms are held against the base.
    pub(super) fn of(
        own: &Figures,
        base: &Figures,
        change: Option<&Change>,
        visits: f64,
        comparisons: usize,
    ) -> Option<Self> {
        let difference = own.gave_up_rate? - base.gave_up_rate?;
        // These intervals allow for weights and visits, and keep a width where nobody has given up.
        let of_change = change.and_then(|it| variance(it.gave_up_rate_low, it.gave_up_rate_high));
        let of_rate = |it: &Figures| variance(it.gave_up_rate_low, it.gave_up_rate_high);
        let variance = of_change.or_else(|| Some(of_rate(own)? + of_rate(base)?))?;
        let alpha = FALSE_WINNERS / comparisons as f64;
        let reach = radius(variance, alpha);
        let size = difference.abs();
        let growth = growth_needed(variance, alpha, size.max(MARGIN - size));
        let growth = growth.max(MIN_VISITS / visits.max(1.0));
        let verdict = if growth > 1.0 {
            ArmVerdict::Open { growth }
        } else if size < reach {
            ArmVerdict::Alike
        } else if difference < 0.0 {
            ArmVerdict::Better
        } else {
            ArmVerdict::Worse
        };
        Some(Self {
            difference: rounded(difference),
            low: rounded((difference - reach).max(-1.0)),
            high: rounded((difference + reach).min(1.0)),
            verdict,
        })
    }
}

/// The variance that a 95% interval stands for. It is never zero, although the ends are rounded.
fn variance(low: Option<f64>, high: Option<f64>) -> Option<f64> {
    let deviation = (high? - low?).max(1e-6) / (2.0 * Z_95);
    Some(deviation * deviation)
}
