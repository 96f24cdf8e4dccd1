//! How requests stand against a limit. Budgets, SLOs and routing all judge by this.

use std::cmp::Ordering;

use firstink_core::Outcome;

use super::summary::{MetricQuestion, Subgroup, weight_cap};
use crate::model::column::Column;
use crate::model::group_key::GroupKey;
use crate::model::metric::{Metric, Observation, Origin, Reading};
use crate::stats::count::Count;

/// A number lies in one of three bands: below the limit, at it, or above it.
const BAND_AT_LIMIT: i64 = 1;

/// Which side of a limit is allowed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bound {
    AtMost,
    AtLeast,
}

#[derive(Clone, Copy, Debug)]
pub struct Limit {
    pub metric: Metric,
    pub value: f64,
    pub bound: Bound,
}

/// How a request stands against a limit.
#[derive(Clone, Copy, PartialEq)]
pub enum Judgement {
    /// It failed, or was given up past the limit. That is worse than any value.
    Failed,
    /// The request has a value, which is below, at or above the limit.
    Measured(Ordering),
}

/// How many requests were judged against a limit, and how many breach it.
#[derive(Clone, Copy, Debug, Default)]
pub struct BreachCounts {
    /// The requests that could be judged.
    pub judged: Count,
    /// The judged requests that breach the limit.
    pub breaches: Count,
}

impl Limit {
    pub fn at_most(metric: Metric, value: f64) -> Self {
        Self {
            metric,
            value,
            bound: Bound::AtMost,
        }
    }

    /// Asks for the limit's metric by these keys, and then by the side of the limit, so that a
    /// rounded value never changes sides.
    pub fn question(self, mut keys: Vec<GroupKey>) -> MetricQuestion {
        let side = |column: Column| GroupKey::Band(column, vec![self.value, self.value.next_up()]);
        keys.extend(self.metric.stand_in().map(side));
        keys.push(side(self.metric.column()));
        MetricQuestion::new(self.metric, keys)
    }

    /// Judges a subgroup of the answer to [`Self::question`]. Returns `None` if the subgroup says nothing
    /// either way.
    pub fn judge(self, subgroup: &Subgroup) -> Option<Judgement> {
        self.judge_side(
            subgroup.ending.outcome,
            subgroup.reading,
            self.side_of(subgroup),
        )
    }

    /// Whether the numbers of such a subgroup are below, at or above the limit.
    pub fn side_of(self, subgroup: &Subgroup) -> Option<Ordering> {
        // `question` puts the band of the value last, and that of the stand-in before it.
        let band = match (subgroup.origin, &subgroup.key[..]) {
            (Origin::Value, [.., band]) | (Origin::StandIn, [.., band, _]) => band.index()?,
            _ => return None,
        };
        Some(band.cmp(&BAND_AT_LIMIT))
    }

    fn judge_side(
        self,
        outcome: Outcome,
        reading: Reading,
        side: Option<Ordering>,
    ) -> Option<Judgement> {
        match (outcome, reading) {
            (Outcome::Error, _) | (Outcome::Truncated, Reading::Absent) => Some(Judgement::Failed),
            (_, Reading::Counted | Reading::Unseen) => side.map(Judgement::Measured),
            (_, Reading::Censored | Reading::CutShort) => {
                let was_late = self.bound == Bound::AtMost && side == Some(Ordering::Greater);
                was_late.then_some(Judgement::Failed)
            }
            (_, Reading::Absent) => None,
        }
    }

    /// Counts the breaches in subgroups of the answer to [`Self::question`]. Their weights are capped
    /// among themselves.
    pub fn count_breaches(self, subgroups: &[&Subgroup]) -> BreachCounts {
        let cap = weight_cap(subgroups.iter().copied());
        let mut counts = BreachCounts::default();
        for subgroup in subgroups {
            let Some(judgement) = self.judge(subgroup) else {
                continue;
            };
            let count = cap.apply(subgroup.count);
            counts.judged.merge(count);
            if self.is_breach(judgement) {
                counts.breaches.merge(count);
            }
        }
        counts
    }

    /// Judges one request. Returns `None` if it says nothing either way.
    pub fn judge_one(self, observation: Observation) -> Option<Judgement> {
        let side = observation
            .number
            .and_then(|it| it.partial_cmp(&self.value));
        self.judge_side(observation.ending.outcome, observation.reading, side)
    }

    /// The side on which a value breaches it.
    pub fn bad_side(self) -> Ordering {
        match self.bound {
            Bound::AtMost => Ordering::Greater,
            Bound::AtLeast => Ordering::Less,
        }
    }

    pub fn is_breach(self, judgement: Judgement) -> bool {
        match judgement {
            Judgement::Failed => true,
            Judgement::Measured(side) => side == self.bad_side(),
        }
    }
}

impl BreachCounts {
    /// Whether the effective number of judged requests, with their weights allowed for, reaches
    /// `needed`.
    pub(crate) fn has_at_least(self, needed: usize) -> bool {
        self.judged.effective_n().round() as usize >= needed
    }

    /// The share of the requests that breach it.
    pub(crate) fn share(self) -> Option<f64> {
        (self.judged.n > 0).then(|| self.breaches.weight / self.judged.weight)
    }
}
