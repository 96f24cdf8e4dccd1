//! How long people are willing to wait, and how many more would stay if the wait were shorter.
//!
//! This is the mirror image of a censored percentile. Someone who gave up has shown their patience, and
//! someone who got an answer, or an error, had at least as much patience as that took.

use firstink_core::Outcome;
use serde::{Deserialize, Serialize};

use super::group::Group;
use super::query::Query;
use super::scope::Scope;
use super::summary::{Subgroup, weight_cap};
use super::visits::Visits;
use crate::model::error::{InvalidQuery, QueryError};
use crate::model::metric::Reading;
use crate::model::point::VantagePoint;
use crate::stats::count::Count;
use crate::stats::distribution::Distribution;
use crate::stats::proportion::{Proportion, Z_95};
use crate::stats::sample::rounded;
use crate::stats::sorting::Sorting;
use crate::stats::survival::Survival;
use crate::table::source::Table;

/// A figure needs at least this many give-ups and answers. The curve ends where fewer people are
/// still waiting.
pub const MIN_N_FOR_PATIENCE: usize = 10;

const STEP_MS: f64 = 1_000.0;
const MAX_STEPS: u32 = 600;
const DEFAULT_FASTER_MS: f64 = 1_000.0;

/// Each group has a whole curve, so fewer groups are allowed than in a report.
const MAX_CURVES: usize = 1_000;

/// The patience of one group.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Patience {
    /// Its labels.
    pub group: Group,
    /// The mark that people waited for.
    pub metric: String,
    /// Whose records were read.
    #[serde(flatten)]
    pub point: VantagePoint,
    /// The requests of which it is known how long somebody waited, unweighted.
    pub n: usize,
    /// Those of them that were given up before the mark.
    pub gave_up: usize,
    /// The wait that half of the people would not sit through. `None` if no wait was long enough to tell.
    pub half_gone_ms: Option<f64>,
    /// What a shorter wait would gain. `None` if there is too little data to tell.
    pub worth: Option<SpeedupGain>,
    /// One point for each second, for as long as enough people were still waiting.
    pub curve: Vec<CurvePoint>,
}

/// The share of people who would still be waiting after some time, if no answer had come.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CurvePoint {
    /// The time.
    pub ms: f64,
    /// The share.
    pub still_waiting: f64,
    /// The lower end of a 95% interval for it.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

/// How many more would stay if every wait were shorter.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SpeedupGain {
    /// How much shorter every wait would be.
    pub faster_ms: f64,
    /// The share of all requests that would be answered in place of given up.
    pub more_stay: f64,
    /// The lower end of a 95% interval for it.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

/// Returns the patience of each group, sorted by the groups' labels.
pub fn patience(query: &Query, table: &dyn Table) -> Result<Vec<Patience>, QueryError> {
    if let Some(metric) = query.lead().filter(|metric| !metric.is_first_mark()) {
        return Err(QueryError::Invalid(InvalidQuery(format!(
            "nobody waits for {metric}; use wait_ms or a first mark, such as first_content_ms"
        ))));
    }
    let Some(scope) = Scope::of(query, table)? else {
        return Ok(Vec::new());
    };
    let labels: Vec<_> = query.by.iter().collect();
    let keys: Vec<_> = labels.iter().map(|label| label.key()).collect();
    let (visits, [subgroups]) =
        Visits::with_answers(&scope, &keys, [scope.question(keys.clone())])?;
    let groups: Vec<_> = subgroups.chunk_by(|a, b| a.key == b.key).collect();
    if groups.len() > MAX_CURVES {
        return Err(QueryError::Invalid(InvalidQuery(format!(
            "this makes {} curves, and at most {MAX_CURVES} are drawn; group by fewer labels, or add a filter",
            groups.len()
        ))));
    }
    let visits = visits.by(&keys);
    let of_group = |subgroups: &[Subgroup]| {
        let key = &subgroups[0].key;
        let waits = WaitsByOutcome::of(subgroups, visits.of(key).gave_up.design_effect);
        let curve = waits.patience();
        Patience {
            group: Group::of(&labels, key),
            metric: scope.metric.to_string(),
            point: scope.point.clone(),
            n: waits.all.n,
            gave_up: waits.given_up.count().n,
            half_gone_ms: waits.half_gone_ms(&curve),
            worth: waits.worth(query.faster_ms.unwrap_or(DEFAULT_FASTER_MS)),
            curve: waits.points(&curve),
        }
    };
    let mut all: Vec<_> = groups.into_iter().map(of_group).collect();
    all.order_by(|a, b| a.group.compare(&b.group));
    Ok(all)
}

/// How long the people of one group waited, by what ended the wait.
#[derive(Default)]
pub struct WaitsByOutcome {
    answered: Distribution,
    failed: Distribution,
    given_up: Distribution,
    all: Count,
    /// The weight that carries as much information as one independent request.
    unit: f64,
}

impl WaitsByOutcome {
    pub fn of(subgroups: &[Subgroup], design_effect: f64) -> Self {
        let cap = weight_cap(subgroups);
        let mut waits = Self::default();
        for subgroup in subgroups {
            let list = match subgroup.reading {
                Reading::Counted | Reading::Unseen => &mut waits.answered,
                Reading::Censored => &mut waits.given_up,
                _ if matches!(subgroup.ending.outcome, Outcome::Error | Outcome::Truncated) => {
                    &mut waits.failed
                }
                _ => continue,
            };
            let factor = cap.factor(subgroup.count);
            list.merge_scaled(&subgroup.numbers, factor);
            waits.all.merge(subgroup.numbers.count().scaled(factor));
        }
        waits.unit = design_effect * waits.all.squares / waits.all.weight;
        waits
    }

    pub fn patience(&self) -> Survival {
        let stayed = [self.answered.entries(), self.failed.entries()].concat();
        Survival::of(self.given_up.entries(), stayed)
    }

    /// Up to this time, enough people were still waiting.
    fn known_until_ms(&self, curve: &Survival) -> f64 {
        let mean_weight = self.all.mean_weight();
        curve.observed_until((MIN_N_FOR_PATIENCE as f64 - 0.5) * mean_weight)
    }

    pub fn half_gone_ms(&self, curve: &Survival) -> Option<f64> {
        let ms = curve.reaching(0.5)?.value;
        let is_known =
            self.given_up.count().n >= MIN_N_FOR_PATIENCE && ms <= self.known_until_ms(curve);
        is_known.then(|| rounded(ms))
    }

    pub fn points(&self, curve: &Survival) -> Vec<CurvePoint> {
        let until_ms = self.known_until_ms(curve);
        let times = (0..=MAX_STEPS).map(|step| f64::from(step) * STEP_MS);
        let known = times.take_while(|&ms| ms <= until_ms);
        known.map(|ms| self.point(curve, ms)).collect()
    }

    /// The interval is Greenwood's, on the scale of log(−log), where it stays within 0 and 1.
    fn point(&self, curve: &Survival, ms: f64) -> CurvePoint {
        let step = curve.at(ms);
        let share = step.surviving;
        let (low, high) = if share > 0.0 && share < 1.0 {
            let reach = Z_95 * (step.greenwood * self.unit).sqrt() / -share.ln();
            (share.powf(reach.exp()), share.powf((-reach).exp()))
        } else {
            // That formula gives no width before anybody has left, or after all have.
            let interval = Proportion::wilson(share, step.at_risk / self.unit);
            (interval.low, interval.high)
        };
        CurvePoint {
            ms,
            still_waiting: rounded(share),
            low: rounded(low),
            high: rounded(high),
        }
    }

    /// Estimates the gain of a shorter wait. Someone who left would have stayed if their answer was
    /// due within `faster_ms`, and the waits of the others say how likely that was.
    fn worth(&self, faster_ms: f64) -> Option<SpeedupGain> {
        if self.given_up.count().n.min(self.answered.count().n) < MIN_N_FOR_PATIENCE {
            return None;
        }
        let left = self.given_up.entries();
        let unanswered = Survival::of(self.answered.entries(), left.clone());
        let mut kept_weight = 0.0;
        for (ms, weight) in left {
            let still_unanswered =
                unanswered.at(ms + faster_ms).surviving / unanswered.at(ms).surviving;
            kept_weight += weight * (1.0 - still_unanswered);
        }
        let gain = Proportion::wilson(kept_weight / self.all.weight, self.all.weight / self.unit);
        Some(SpeedupGain {
            faster_ms,
            more_stay: gain.share,
            low: gain.low,
            high: gain.high,
        })
    }
}
