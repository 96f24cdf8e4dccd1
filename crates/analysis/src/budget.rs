//! A limit on a percentile, as a gate for a build.

use std::fmt;
use std::str::FromStr;

use firstink_core::{Field, Outcome};
use serde::Serialize;

use crate::request::View;
use crate::sample::Sample;
use crate::{InvalidQuery, Metric, Point, Query, Request};

/// The value of a request that failed: worse than any limit, and small enough to interpolate.
const FAILED: f64 = 1e18;

/// No percentile is judged on fewer.
const MIN_N: usize = 5;

/// Such as `first_paint_ms:p95<=800` or `tokens_per_s:p5>=20`.
#[derive(Clone, Debug)]
pub struct Budget {
    text: String,
    metric: Metric,
    share: f64,
    /// 1 for an upper limit, -1 for a lower one.
    sign: f64,
    is_strict: bool,
    limit: f64,
}

/// How a budget came out, from the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    /// It holds.
    Holds,
    /// There are too few requests to tell.
    TooFew,
    /// It is broken.
    Broken,
}

/// The result of [`Budget::check`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Checked {
    /// As it was given.
    pub budget: String,
    /// The verdict.
    pub standing: Standing,
    /// Whose records were read.
    #[serde(flatten)]
    pub point: Option<Point>,
    /// The percentile. `None` if there is no value, or if it falls among the failures.
    pub value: Option<f64>,
    /// The requests that counted, with the failures.
    pub n: usize,
    /// Errors, and requests that were given up past the limit.
    pub failures: usize,
    /// How many requests the percentile takes.
    pub needs: usize,
}

impl FromStr for Budget {
    type Err = InvalidQuery;

    fn from_str(text: &str) -> Result<Self, InvalidQuery> {
        let fault = || {
            InvalidQuery(format!("{text:?} is not a budget; write one such as 'first_paint_ms:p95<=800', in quotes"))
        };
        let plain = text.replace(' ', "");
        let (metric, rest) = plain.split_once(':').ok_or_else(fault)?;
        let (percentile, limit) = rest.split_once(['<', '>']).ok_or_else(fault)?;
        let percent = match percentile {
            "max" => Some(100.0),
            "p999" => Some(99.9),
            _ => percentile.strip_prefix('p').and_then(|digits| digits.parse().ok()),
        };
        Ok(Self {
            text: text.into(),
            metric: metric.parse()?,
            share: percent.filter(|percent| (0.0..=100.0).contains(percent)).ok_or_else(fault)? / 100.0,
            sign: if rest.contains('<') { 1.0 } else { -1.0 },
            is_strict: !limit.starts_with('='),
            limit: limit
                .trim_start_matches('=')
                .parse()
                .ok()
                .filter(|limit: &f64| limit.is_finite())
                .ok_or_else(fault)?,
        })
    }
}

impl fmt::Display for Budget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Budget {
    /// Judges the requests that match. Without `min_n`, a percentile needs enough of them to have
    /// one beyond it: 20 for p95.
    pub fn check(&self, query: &Query, requests: &[Request], min_n: Option<usize>) -> Checked {
        let selection = query.select(requests);
        let views = selection.iter().flat_map(|selection| &selection.views);
        let values: Vec<_> = views.filter_map(|&view| Some((self.value(view)?, view.weight()))).collect();
        let (n, failures) = (values.len(), values.iter().filter(|(value, _)| value.abs() == FAILED).count());
        let tail = self.share.min(1.0 - self.share);
        let needs = min_n.unwrap_or(if tail == 0.0 { MIN_N } else { MIN_N.max((1.0 / tail).round() as usize) }).max(1);
        let value = Sample::new(values).percentile(self.share);
        let standing = match value.map(|value| self.sign * (value - self.limit)) {
            Some(over) if n >= needs && (over > 0.0 || (over == 0.0 && self.is_strict)) => Standing::Broken,
            _ if n >= needs => Standing::Holds,
            _ => Standing::TooFew,
        };
        let value = value.filter(|value| value.abs() < FAILED / 1e6);
        Checked {
            budget: self.text.clone(),
            standing,
            point: selection.map(|selection| selection.point),
            value,
            n,
            failures,
            needs,
        }
    }

    fn value(&self, view: View) -> Option<f64> {
        let (field, outcome, failed) = (self.metric.0, view.own.outcome(), Some(self.sign * FAILED));
        let lead_ms = view.own.number(Field::LeadMs).filter(|_| field == Field::WaitMs).unwrap_or(0.0);
        let was_hidden = [Field::WaitMs, Field::FirstPaintMs].contains(&field)
            && view.own.entry(Field::Missing, Field::FirstPaintMs.name()) == Some("hidden");
        let in_its_place = view.own.number(Field::FirstContentMs).filter(|_| was_hidden).map(|ms| lead_ms + ms);
        match (outcome, self.metric.of(view).or(in_its_place)) {
            (Some(Outcome::Error), _) | (Some(Outcome::Truncated), None) => failed,
            (Some(Outcome::Aborted | Outcome::Abandoned), None) => {
                let is_wait = self.sign > 0.0 && (self.metric.is_first_mark() || field == Field::TotalMs);
                failed
                    .filter(|_| is_wait && view.own.number(Field::TotalMs).is_some_and(|ms| lead_ms + ms > self.limit))
            }
            (_, value) => value,
        }
    }
}
