//! The weighted share of some requests among all, with its interval.

use super::count::Count;
use super::sample::rounded;

/// A normal variable stays within this many standard deviations in 95% of cases.
pub const Z_95: f64 = 1.959_964;

/// A share, between the ends of its 95% interval.
#[derive(Clone, Copy, Debug)]
pub struct Proportion {
    /// From 0 to 1.
    pub share: f64,
    /// The lower end of the interval.
    pub low: f64,
    /// The upper end of the interval.
    pub high: f64,
}

impl Proportion {
    /// Returns `None` if there is no request. `design_effect` is the factor by which the variance
    /// exceeds that of independent requests.
    pub fn of(some: Count, all: Count, design_effect: f64) -> Option<Self> {
        if all.n == 0 {
            return None;
        }
        let share = (some.weight / all.weight).min(1.0);
        let rest = 1.0 - share;
        // Weights may go with the outcome, as where every give-up is kept and the other answers are sampled.
        let squares = some.squares * rest * rest + (all.squares - some.squares) * share * share;
        let effective_n = if some.n == 0 || some.n == all.n {
            all.effective_n()
        } else {
            share * rest * all.weight * all.weight / squares
        };
        Some(Self::wilson(share, effective_n / design_effect))
    }

    /// Wilson's interval for a share of `n` independent requests.
    pub fn wilson(share: f64, n: f64) -> Self {
        let extra = Z_95 * Z_95 / n;
        let middle = (share + extra / 2.0) / (1.0 + extra);
        let half_width =
            (extra * share * (1.0 - share) + extra * extra / 4.0).sqrt() / (1.0 + extra);
        Self {
            share: rounded(share),
            low: rounded(middle - half_width),
            high: rounded(middle + half_width),
        }
    }
}
