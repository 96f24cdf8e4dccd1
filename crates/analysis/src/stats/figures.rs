//! The distribution of a metric, and the count of all that is not in it.

use serde::{Deserialize, Serialize};

use super::count::Count;
use super::distribution::{Distribution, Precision};
use super::sample::Sample;

/// Fewer values than this say little about p95 and beyond.
const MIN_N_FOR_TAIL: usize = 100;

const PERCENTILES: [(&str, f64); 7] = [
    ("p5", 0.05),
    ("p50", 0.5),
    ("p90", 0.9),
    ("p95", 0.95),
    ("p99", 0.99),
    ("p999", 0.999),
    ("max", 1.0),
];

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
    /// The names of the percentiles that are only lower bounds, because too many people gave up.
    pub lower_bounds: Vec<String>,
    /// The share of all requests that were given up before the first text.
    pub gave_up_rate: Option<f64>,
    /// The lower end of a 95% interval for `gave_up_rate`.
    pub gave_up_rate_low: Option<f64>,
    /// The upper end of that interval.
    pub gave_up_rate_high: Option<f64>,
    /// The share of all requests that were stopped or left in the middle of the answer.
    pub stopped_rate: Option<f64>,
    /// Records that weigh less than their `sample_rate` says, since too few others have a rate like theirs.
    pub capped: usize,
}

impl Figures {
    /// The figures of independent values, with no errors, give-ups or missing values.
    pub(crate) fn of(values: &Distribution) -> Self {
        Self::of_sample(&values.sample(), values.count(), 1.0)
    }

    /// `values` is the count of the values that are not censored.
    pub(crate) fn of_sample(sample: &Sample, values: Count, design_effect: f64) -> Self {
        let [p5, p50, p90, p95, p99, p999, max] =
            PERCENTILES.map(|(_, share)| sample.percentile(share));
        let [p50_low, p50_high] = sample.median_interval(design_effect);
        let unknown = PERCENTILES
            .iter()
            .filter(|(_, share)| sample.is_lower_bound(*share));
        Self {
            n: values.n,
            p5,
            p50,
            p90,
            p95,
            p99,
            p999,
            max,
            p50_low,
            p50_high,
            tail_ok: values.n >= MIN_N_FOR_TAIL,
            lower_bounds: unknown.map(|&(name, _)| name.into()).collect(),
            ..Self::default()
        }
    }

    /// Whether the percentile of this name, such as `p95`, is only a lower bound.
    pub fn is_lower_bound(&self, name: &str) -> bool {
        self.lower_bounds.iter().any(|it| it == name)
    }

    /// The percentile of this name, such as `p95`.
    pub fn percentile(&self, name: &str) -> Option<f64> {
        let values = [
            self.p5, self.p50, self.p90, self.p95, self.p99, self.p999, self.max,
        ];
        values[PERCENTILES.iter().position(|(own, _)| *own == name)?]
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
