//! A limit on a percentile, as a gate for a build.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::limit::{FAILED, Limit};
use crate::{InvalidQuery, Judge, Point, Query, Request};

/// No percentile is judged on fewer.
const MIN_N: usize = 5;

/// Such as `first_paint_ms:p95<=800` or `tokens_per_s:p5>=20`.
#[derive(Clone, Debug)]
pub struct Budget {
    text: String,
    limit: Limit,
    share: f64,
    is_strict: bool,
}

/// How a budget or an SLO came out, from the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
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
    /// Whether values were rounded. `value` is then within 1%, and each request is still on its side of the limit.
    pub approximate: bool,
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
            InvalidQuery(format!(
                "{text:?} is not a budget; write one such as 'first_paint_ms:p95<=800', in quotes"
            ))
        };
        let plain = text.replace(' ', "");
        let (metric, rest) = plain.split_once(':').ok_or_else(fault)?;
        let (percentile, limit) = rest.split_once(['<', '>']).ok_or_else(fault)?;
        let percent = match percentile {
            "max" => Some(100.0),
            "p999" => Some(99.9),
            _ => percentile
                .strip_prefix('p')
                .and_then(|digits| digits.parse().ok()),
        };
        let value = limit
            .trim_start_matches('=')
            .parse()
            .ok()
            .filter(|limit: &f64| limit.is_finite());
        let sign = if rest.contains('<') { 1.0 } else { -1.0 };
        Ok(Self {
            text: text.into(),
            limit: Limit {
                metric: metric.parse()?,
                value: value.ok_or_else(fault)?,
                sign,
            },
            share: percent
                .filter(|percent| (0.0..=100.0).contains(percent))
                .ok_or_else(fault)?
                / 100.0,
            is_strict: !limit.starts_with('='),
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
        let mut judge = self.judge(query);
        judge.take_all(requests);
        self.verdict(judge, min_n)
    }

    /// The first half of [`Self::check`], for requests that are not at hand yet.
    pub fn judge(&self, query: &Query) -> Judge {
        Judge::new(query, self.limit, None)
    }

    /// The second half, once its judge has had them.
    pub fn verdict(&self, mut judge: Judge, min_n: Option<usize>) -> Checked {
        let (point, verdicts) = judge.finish();
        let (n, failures, values) = verdicts.values();
        let needs = min_n.unwrap_or(needs(self.share)).max(1);
        let value = values.percentile(self.share);
        let standing = match value.map(|value| self.limit.sign * (value - self.limit.value)) {
            Some(over) if n >= needs && (over > 0.0 || (over == 0.0 && self.is_strict)) => {
                Standing::Broken
            }
            _ if n >= needs => Standing::Holds,
            _ => Standing::TooFew,
        };
        let value = value.filter(|value| value.abs() < FAILED / 1e6);
        Checked {
            budget: self.text.clone(),
            standing,
            point,
            value,
            approximate: judge.is_rounded(),
            n,
            failures,
            needs,
        }
    }
}

/// How many requests it takes to have one beyond a percentile.
pub(crate) fn needs(share: f64) -> usize {
    let tail = share.min(1.0 - share);
    if tail == 0.0 {
        MIN_N
    } else {
        MIN_N.max((1.0 / tail).round() as usize)
    }
}
