//! A limit on a percentile, as a gate for a build.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::limit::{Bound, Judgement, Limit};
use super::missing::{MIN_SEEN_SHARE, Missing};
use super::query::Query;
use super::scope::Scope;
use super::summary::{Subgroup, weight_cap};
use crate::model::error::{InvalidQuery, QueryError};
use crate::model::metric::Reading;
use crate::model::point::VantagePoint;
use crate::stats::count::Count;
use crate::stats::sample::Sample;
use crate::table::source::Table;

/// No percentile is judged on fewer requests.
const MIN_N: usize = 5;

/// The value of a request that failed: worse than any limit, and small enough to interpolate.
const FAILED: f64 = 1e18;
/// A percentile of this size was interpolated from a failure, and is not a real value.
const MIN_FAILED_PERCENTILE: f64 = FAILED / 1e6;

/// A rounded value is kept this far from the limit, so that rounding the percentile cannot move it
/// onto the limit.
const CLEARANCE: f64 = 1e-5;

/// A limit on a percentile, such as `first_paint_ms:p95<=800` or `tokens_per_s:p5>=20`.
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
    /// There are too few requests to tell, or too few of them could be judged.
    TooFew,
    /// It is broken.
    Broken,
}

/// The result of [`Budget::check`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BudgetResult {
    /// The budget, as it was written.
    pub budget: String,
    /// The verdict.
    pub standing: Standing,
    /// Whose records were read.
    #[serde(flatten)]
    pub point: Option<VantagePoint>,
    /// The percentile. `None` if there is no value, or if it falls among the failures.
    pub value: Option<f64>,
    /// Whether `value` is only a lower bound, because too many people gave up.
    pub at_least: bool,
    /// Whether values were rounded. `value` is then within 1%, and each request is still on its side of the limit.
    pub approximate: bool,
    /// The requests that counted, with the failures.
    pub n: usize,
    /// Errors, and requests that were given up past the limit.
    pub failures: usize,
    /// How many requests the percentile needs.
    pub needs: usize,
    /// The requests that did not count.
    #[serde(flatten)]
    pub missing: Missing,
}

impl BudgetResult {
    /// The name of what is judged.
    pub fn metric(&self) -> &str {
        self.budget.split(':').next().unwrap_or_default().trim()
    }
}

/// How much data a budget needs before it can hold.
#[derive(Clone, Copy, Debug, Default)]
pub struct Minimum {
    /// The fewest requests. By default a percentile needs enough of them to have one beyond it: 20 for p95.
    pub n: Option<usize>,
    /// The least share of the requests that could be judged. By default it is half.
    pub seen: Option<f64>,
}

impl Minimum {
    /// Reads a value for `seen`.
    pub fn parse_share(text: &str) -> Result<f64, InvalidQuery> {
        let share = text.parse().ok().filter(|it| (0.0..=1.0).contains(it));
        share.ok_or_else(|| {
            InvalidQuery(format!(
                "{text:?} is not a share; write one from 0 to 1, such as 0.9"
            ))
        })
    }
}

impl FromStr for Budget {
    type Err = InvalidQuery;

    fn from_str(text: &str) -> Result<Self, InvalidQuery> {
        let invalid = || {
            InvalidQuery(format!(
                "{text:?} is not a budget; write one such as 'first_paint_ms:p95<=800', in quotes"
            ))
        };
        let plain = text.replace(' ', "");
        let (metric, rest) = plain.split_once(':').ok_or_else(invalid)?;
        let (percentile, limit) = rest.split_once(['<', '>']).ok_or_else(invalid)?;
        let percent = match percentile {
            "max" => Some(100.0),
            "p999" => Some(99.9),
            _ => percentile
                .strip_prefix('p')
                .and_then(|digits| digits.parse().ok()),
        };
        let share = percent
            .filter(|percent| (0.0..=100.0).contains(percent))
            .map(|percent| percent / 100.0);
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
                value: value.ok_or_else(invalid)?,
                bound,
            },
            share: share.ok_or_else(invalid)?,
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
    /// Judges the requests that match.
    pub fn check(
        &self,
        query: &Query,
        table: &dyn Table,
        minimum: Minimum,
    ) -> Result<BudgetResult, QueryError> {
        let mut checked = BudgetResult {
            budget: self.text.clone(),
            standing: Standing::TooFew,
            point: None,
            value: None,
            at_least: false,
            approximate: false,
            n: 0,
            failures: 0,
            needs: minimum.n.unwrap_or(min_requests_for(self.share)).max(1),
            missing: Missing::default(),
        };
        let Some(scope) = Scope::for_metric(query, Some(self.limit.metric), table)? else {
            return Ok(checked);
        };
        let [subgroups] = scope.ask([self.limit.question(Vec::new())])?;
        let judged = self.judge(&scope, &subgroups);
        let value = judged.sample.percentile(self.share);
        checked.value = value.filter(|value| value.abs() < MIN_FAILED_PERCENTILE);
        checked.at_least = judged.sample.is_lower_bound(self.share);
        checked.approximate = scope.is_approximate();
        checked.n = judged.count.n;
        checked.failures = judged.failures;
        checked.missing = Missing::of(&scope, self.limit, &subgroups)?;
        checked.point = Some(scope.point);

        let side = value.and_then(|value| value.partial_cmp(&self.limit.value));
        let is_broken = side == Some(self.limit.bad_side())
            || (self.is_strict && side == Some(Ordering::Equal));
        let saw_too_little = checked
            .missing
            .saw_under(minimum.seen.unwrap_or(MIN_SEEN_SHARE));
        checked.standing = if (judged.count.effective_n().round() as usize) < checked.needs {
            Standing::TooFew
        } else if is_broken {
            Standing::Broken
        } else if checked.at_least || saw_too_little {
            Standing::TooFew
        } else {
            Standing::Holds
        };
        Ok(checked)
    }

    fn judge(&self, scope: &Scope, subgroups: &[Subgroup]) -> Judged {
        let cap = weight_cap(subgroups);
        let is_upper_limit = self.limit.bound == Bound::AtMost;
        let mut values = Vec::new();
        let mut censored = Vec::new();
        let mut failed_weight = 0.0;
        let mut failures = 0;
        let mut judged = Count::default();
        let mut observed = Count::default();
        for subgroup in subgroups {
            let judgement = self.limit.judge(subgroup);
            let count = cap.apply(subgroup.count);
            let entries = || self.entries(scope, subgroup, cap.factor(subgroup.count));
            match judgement {
                _ if is_upper_limit && subgroup.reading == Reading::Censored => {
                    censored.extend(entries())
                }
                Some(Judgement::Measured(_)) => values.extend(entries()),
                Some(Judgement::Failed) if is_upper_limit => failed_weight += count.weight,
                Some(Judgement::Failed) => values.push((-FAILED, count.weight)),
                None => continue,
            }
            observed.merge(count);
            if judgement.is_some() {
                judged.merge(count);
            }
            if judgement == Some(Judgement::Failed) {
                failures += count.n;
            }
        }
        // An error is no long wait, so the weight of those who gave up does not pass on to it.
        let mut sample = Sample::censored(values, censored, observed);
        if failed_weight > 0.0 {
            sample.push(FAILED, failed_weight);
        }
        Judged {
            sample,
            count: judged,
            failures,
        }
    }

    /// A subgroup's numbers, with their weights multiplied by `factor`. A rounded number is put back on
    /// its side of the limit.
    fn entries(&self, scope: &Scope, subgroup: &Subgroup, factor: f64) -> Vec<(f64, f64)> {
        let limit = self.limit.value;
        let side = if scope.is_approximate() {
            self.limit.side_of(subgroup)
        } else {
            None
        };
        let mut entries = subgroup.numbers.entries();
        for (value, weight) in &mut entries {
            *weight *= factor;
            *value = match side {
                None => *value,
                Some(Ordering::Less) => value.min(limit - CLEARANCE),
                Some(Ordering::Equal) => limit,
                Some(Ordering::Greater) => value.max(limit + CLEARANCE),
            };
        }
        entries
    }
}

/// The requests that count for a budget.
struct Judged {
    sample: Sample,
    /// The judged requests, without those that were given up before the limit.
    count: Count,
    failures: usize,
}

/// How many requests it takes to have one beyond a percentile.
pub(crate) fn min_requests_for(share: f64) -> usize {
    let tail = share.min(1.0 - share);
    if tail == 0.0 {
        MIN_N
    } else {
        MIN_N.max((1.0 / tail).round() as usize)
    }
}
