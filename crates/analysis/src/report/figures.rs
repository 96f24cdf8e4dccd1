//! The distribution of a metric, and the count of all that is not in it.

use firstink_core::{Field, Outcome};
use serde::{Deserialize, Serialize};

use super::values::{Amount, Values};
use crate::Metric;
use crate::request::View;
use crate::sample::Sample;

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
    pub(crate) fn of(metric: Metric, views: &[View]) -> Self {
        let mut spread = Spread::default();
        for &view in views {
            spread.count(view.outcome(), has_no_content(view), 1);
            metric
                .of(view)
                .into_iter()
                .for_each(|value| spread.add(view.outcome(), Amount::Exact(value), view.weight()));
        }
        spread.figures()
    }

    /// Takes `(value, weight)` pairs.
    pub(crate) fn with(self, values: Vec<(f64, f64)>) -> Self {
        self.with_sample(values.len(), &Sample::new(values))
    }

    pub(super) fn with_sample(self, n: usize, sample: &Sample) -> Self {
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
            ..self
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
        Self::default().with(values.into_iter().map(|value| (value, 1.0)).collect())
    }
}

/// What [`Figures`] are made from.
#[derive(Default)]
pub(super) struct Spread {
    /// Errors, those that were given up, and all others.
    requests: [i64; 3],
    /// Those of them that have a value.
    with_value: [i64; 3],
    no_content: i64,
    values: Values,
}

impl Spread {
    pub fn count(&mut self, outcome: Outcome, has_no_content: bool, count: i64) {
        self.requests[class(outcome)] += count;
        self.no_content += if has_no_content { count } else { 0 };
    }

    /// The value of requests that are counted.
    pub fn add(&mut self, outcome: Outcome, amount: Amount, weight: f64) {
        self.with_value[class(outcome)] += amount.count();
        self.values.add(amount, weight);
    }

    pub fn requests(&self) -> usize {
        self.requests.iter().sum::<i64>() as usize
    }

    pub fn values(&self) -> usize {
        self.with_value.iter().sum::<i64>() as usize
    }

    pub fn figures(self) -> Figures {
        let [gave_up, missing] =
            [1, 2].map(|class| (self.requests[class] - self.with_value[class]) as usize);
        let (errors, no_content) = (self.requests[0] as usize, self.no_content as usize);
        self.values.figures(Figures {
            errors,
            gave_up,
            missing,
            no_content,
            ..Figures::default()
        })
    }
}

fn class(outcome: Outcome) -> usize {
    match outcome {
        Outcome::Error => 0,
        Outcome::Aborted | Outcome::Abandoned => 1,
        _ => 2,
    }
}

pub(crate) fn has_no_content(view: View) -> bool {
    view.turn.is_none()
        && view.outcome() == Outcome::Completed
        && view.own.number(Field::ContentChars) == Some(0.0)
        && view.own.get(Field::FirstToolMs).is_none()
}
