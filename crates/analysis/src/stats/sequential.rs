//! An interval that may be looked at any number of times as the data grows.
//!
//! A plain 95% interval misses the truth in one look of twenty, so daily looks find a winner where there is none.
//! This is Robbins's normal mixture boundary, the interval of the mixture sequential probability ratio test.
//! The chance that it ever misses, over all looks, is at most `alpha`.

/// The size of difference between two shares for which the test is most sensitive. Any value keeps it valid.
const MIXTURE_DEVIATION: f64 = 0.1;

/// Half the width of the interval around an estimate with this variance.
pub fn radius(variance: f64, alpha: f64) -> f64 {
    let ratio = variance / (MIXTURE_DEVIATION * MIXTURE_DEVIATION);
    let logarithms = (1.0 + 1.0 / ratio).ln() - 2.0 * alpha.ln();
    (variance * (1.0 + ratio) * logarithms).sqrt()
}

/// How many times as much data it takes until the radius is down to `wanted`.
pub fn growth_needed(variance: f64, alpha: f64, wanted: f64) -> f64 {
    let mut growth = 1.0;
    while radius(variance / growth, alpha) > wanted {
        growth *= 1.02;
    }
    growth
}
