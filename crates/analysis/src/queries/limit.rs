//! How requests stand against a limit. Budgets, SLOs and routing all judge by this.

use std::cmp::Ordering;

use firstink_core::Outcome;

use super::summary::{Part, Question, weight_cap};
use crate::model::column::Column;
use crate::model::group_key::GroupKey;
use crate::model::metric::{Metric, Observation, Origin, Reading};
use crate::stats::count::Count;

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
    /// It has a value, which lies so to the limit.
    Measured(Ordering),
}

/// Requests that were held to a limit.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    /// Those that could be judged.
    pub judged: Count,
    /// Those of them that breach it.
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

    /// Its metric by these keys, and then by the side of the limit. So a rounded value never changes sides.
    pub fn question(self, mut keys: Vec<GroupKey>) -> Question {
        let side = |column: Column| GroupKey::Band(column, vec![self.value, self.value.next_up()]);
        keys.extend(self.metric.stand_in().map(side));
        keys.push(side(self.metric.column()));
        Question::new(self.metric, keys)
    }

    /// For a part of the answer to [`Self::question`]. `None` if it says nothing either way.
    pub fn judge(self, part: &Part) -> Option<Judgement> {
        self.judge_side(part.ending.outcome, part.reading, self.side_of(part))
    }

    /// How the numbers of such a part lie to the limit.
    pub fn side_of(self, part: &Part) -> Option<Ordering> {
        let mut sides = part.key.iter().rev();
        let band = match part.origin {
            Origin::Value => sides.next(),
            Origin::StandIn => sides.nth(1),
            Origin::Neither => None,
        };
        // The bands are below the limit, at it, and above it.
        Some(band?.index()?.cmp(&1))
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

    /// For parts of the answer to [`Self::question`]. Their weights are capped among themselves.
    pub fn tally(self, parts: &[&Part]) -> Tally {
        let cap = weight_cap(parts.iter().copied());
        let mut tally = Tally::default();
        for part in parts {
            let Some(judgement) = self.judge(part) else {
                continue;
            };
            let count = cap.apply(part.count);
            tally.judged.merge(count);
            if self.is_breach(judgement) {
                tally.breaches.merge(count);
            }
        }
        tally
    }

    /// For one request. `None` if it says nothing either way.
    pub fn judge_one(self, seen: Observation) -> Option<Judgement> {
        let side = seen.number.and_then(|it| it.partial_cmp(&self.value));
        self.judge_side(seen.ending.outcome, seen.reading, side)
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

impl Tally {
    /// Whether there are as good as so many requests, with their weights allowed for.
    pub(crate) fn has(self, needed: usize) -> bool {
        self.judged.effective_n().round() as usize >= needed
    }

    /// The share of the requests that breach it.
    pub(crate) fn share(self) -> Option<f64> {
        (self.judged.n > 0).then(|| self.breaches.weight / self.judged.weight)
    }
}
