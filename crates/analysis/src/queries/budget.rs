//! A limit on a percentile, as a gate for a build.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::limit::{Bound, Judgement, Limit};
use super::query::Query;
use super::scope::Scope;
use super::summary::Part;
use crate::model::error::{InvalidQuery, QueryError};
use crate::model::point::Point;
use crate::stats::count::Count;
use crate::stats::sample::Sample;
use crate::table::source::Table;

/// No percentile is judged on fewer.
const MIN_N: usize = 5;

/// The value of a request that failed: worse than any limit, and small enough to interpolate.
const FAILED: f64 = 1e18;

/// A rounded value is kept this far from the limit, which outlasts the rounding of a percentile.
const CLEARANCE: f64 = 1e-5;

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
        let bound = if rest.contains('<') {
            Bound::AtMost
        } else {
            Bound::AtLeast
        };
        Ok(Self {
            text: text.into(),
            limit: Limit {
                metric: metric.parse()?,
                value: value.ok_or_else(fault)?,
                bound,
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
    pub fn check(
        &self,
        query: &Query,
        table: &dyn Table,
        min_n: Option<usize>,
    ) -> Result<Checked, QueryError> {
        let scope = Scope::for_metric(query, Some(self.limit.metric), table)?;
        let [parts] = match &scope {
            Some(scope) => scope.ask([self.limit.question(Vec::new())])?,
            None => [Vec::new()],
        };
        let approximate = scope.as_ref().is_some_and(Scope::is_approximate);
        let mut judged = self.judge(&parts);
        if approximate {
            self.keep_sides(&mut judged);
        }
        let entries = judged.values.iter().map(|it| (it.value, it.weight));
        let value = Sample::new(entries.collect(), judged.count).percentile(self.share);
        let needs = min_n.unwrap_or(needs(self.share)).max(1);
        let side = value.and_then(|value| value.partial_cmp(&self.limit.value));
        let standing = if judged.count.n < needs {
            Standing::TooFew
        } else if side == Some(self.limit.bad_side())
            || (self.is_strict && side == Some(Ordering::Equal))
        {
            Standing::Broken
        } else {
            Standing::Holds
        };
        Ok(Checked {
            budget: self.text.clone(),
            standing,
            point: scope.map(|scope| scope.point),
            value: value.filter(|value| value.abs() < FAILED / 1e6),
            approximate,
            n: judged.count.n,
            failures: judged.failures,
            needs,
        })
    }

    fn judge(&self, parts: &[Part]) -> Judged {
        let mut judged = Judged::default();
        for part in parts {
            let (side, entries) = match self.limit.judge(part) {
                None => continue,
                Some(Judgement::Measured(side)) => (side, part.numbers.entries()),
                Some(Judgement::Failed) => {
                    judged.failures += part.count.n;
                    let worst = if self.limit.bound == Bound::AtMost {
                        FAILED
                    } else {
                        -FAILED
                    };
                    (self.limit.bad_side(), vec![(worst, part.count.weight)])
                }
            };
            judged.count.merge(part.count);
            let values = entries.into_iter().map(|(value, weight)| JudgedValue {
                value,
                weight,
                side,
            });
            judged.values.extend(values);
        }
        judged
    }

    /// Puts each rounded value back on its side of the limit.
    fn keep_sides(&self, judged: &mut Judged) {
        let limit = self.limit.value;
        for JudgedValue { value, side, .. } in &mut judged.values {
            *value = match side {
                Ordering::Less => value.min(limit - CLEARANCE),
                Ordering::Equal => limit,
                Ordering::Greater => value.max(limit + CLEARANCE),
            };
        }
    }
}

/// The requests that count for a budget.
#[derive(Default)]
struct Judged {
    values: Vec<JudgedValue>,
    count: Count,
    failures: usize,
}

struct JudgedValue {
    value: f64,
    weight: f64,
    /// Where it lay before it was rounded.
    side: Ordering,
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
