//! The distribution of a metric, and the count of all that is not in it.

use serde::{Deserialize, Serialize};

use super::distribution::{Distribution, Precision};

/// Fewer values than this say little about p95 and beyond.
const TAIL_N: usize = 100;

/// The distribution of a metric.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Figures {
    /// Records whose value counted, unweighted.
    pub n: usize,
    /// Records with the outcome `error`.
    pub errors: usize,
    /// Records that were aborted or abandoned without a value that counts.
    pub gave_up: usize,
    /// Other records without a value that counts.
    pub missing: usize,
    /// Completed answers that had neither answer text nor a tool call. They are in `n` or `missing` too.
    pub no_content: usize,
    /// The 5th percentile, which is the bad end of a rate.
    pub p5: Option<f64>,
    /// The median.
    pub p50: Option<f64>,
    /// The 90th percentile.
    pub p90: Option<f64>,
    /// The 95th percentile.
    pub p95: Option<f64>,
    /// The 99th percentile.
    pub p99: Option<f64>,
    /// The 99.9th percentile.
    pub p999: Option<f64>,
    /// The largest value.
    pub max: Option<f64>,
    /// The lower end of a 95% interval for the median.
    pub p50_low: Option<f64>,
    /// The upper end of that interval.
    pub p50_high: Option<f64>,
    /// Whether there are enough values to read the tail.
    pub tail_ok: bool,
}

impl Figures {
    /// With no errors, give-ups or missing values.
    pub(crate) fn of(values: &Distribution) -> Self {
        let n = values.count().n;
        let sample = values.sample();
        let [p5, p50, p90, p95, p99, p999, max] =
            [0.05, 0.5, 0.9, 0.95, 0.99, 0.999, 1.0].map(|share| sample.percentile(share));
        let (p50_low, p50_high) = sample.median_interval().unzip();
        Self {
            n,
            p5,
            p50,
            p90,
            p95,
            p99,
            p999,
            max,
            p50_low,
            p50_high,
            tail_ok: n >= TAIL_N,
            ..Self::default()
        }
    }

    /// This median less that of `base`, between the ends of a 95% interval. The two medians' own
    /// intervals are added in quadrature, side by side, which allows for their being lopsided.
    pub fn against(&self, base: &Self) -> Option<[f64; 3]> {
        let reach = |it: &Self| Some((it.p50? - it.p50_low?, it.p50_high? - it.p50?));
        let (difference, (down, up), (base_down, base_up)) =
            (self.p50? - base.p50?, reach(self)?, reach(base)?);
        Some([
            difference - down.hypot(base_up),
            difference,
            difference + up.hypot(base_down),
        ])
    }
}

impl FromIterator<f64> for Figures {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        let mut distribution = Distribution::default();
        for value in values {
            distribution.add(value, 1.0, Precision::Exact);
        }
        Self::of(&distribution)
    }
}
