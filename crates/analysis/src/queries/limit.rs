//! How requests stand against a limit. Budgets, SLOs and routing all judge by this.

use std::cmp::Ordering;

use firstink_core::Outcome;

use super::summary::{Part, Question};
use crate::model::cells::Cells;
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
        let mut sides = part.key.iter().rev();
        let band = match part.origin {
            Origin::Value => sides.next(),
            Origin::StandIn => sides.nth(1),
            Origin::Neither => None,
        };
        // The bands are below the limit, at it, and above it.
        let side = band
            .and_then(|band| band.index())
            .map(|index| index.cmp(&1));
        self.judge_side(part.ending.outcome, part.reading, side)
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
            (_, Reading::GaveUpAfter) => {
                let was_late = self.bound == Bound::AtMost && side == Some(Ordering::Greater);
                was_late.then_some(Judgement::Failed)
            }
            (_, Reading::Absent) => None,
        }
    }

    /// For parts of the answer to [`Self::question`].
    pub fn tally<'a>(self, parts: impl IntoIterator<Item = &'a Part>) -> Tally {
        let mut tally = Tally::default();
        for part in parts {
            tally.merge(self.tally_of(self.judge(part), part.count));
        }
        tally
    }

    pub fn tally_row(self, row: &impl Cells) -> Tally {
        let Observation {
            ending,
            reading,
            number,
        } = self.metric.observe(row);
        let side = number.and_then(|number| number.partial_cmp(&self.value));
        let judgement = self.judge_side(ending.outcome, reading, side);
        self.tally_of(judgement, Count::of(1, row.weight()))
    }

    /// The side on which a value breaches it.
    pub fn bad_side(self) -> Ordering {
        match self.bound {
            Bound::AtMost => Ordering::Greater,
            Bound::AtLeast => Ordering::Less,
        }
    }

    fn tally_of(self, judgement: Option<Judgement>, count: Count) -> Tally {
        let is_breach = match judgement {
            None => return Tally::default(),
            Some(Judgement::Failed) => true,
            Some(Judgement::Measured(side)) => side == self.bad_side(),
        };
        Tally {
            judged: count,
            breaches: if is_breach { count } else { Count::default() },
        }
    }
}

impl Tally {
    /// Adds other requests.
    pub fn merge(&mut self, other: Self) {
        self.judged.merge(other.judged);
        self.breaches.merge(other.breaches);
    }

    /// The share of the requests that breach it.
    pub(crate) fn share(self) -> Option<f64> {
        (self.judged.n > 0).then(|| self.breaches.weight / self.judged.weight)
    }
}
