//! Real answers for the lab to replay, chosen by what matters, and the patience of the people who got them.

use firstink_core::{Field, Record, STALL_MS};
use serde::{Deserialize, Serialize};

use super::group::Group;
use super::question::Question;
use super::replays::{self, REPLAYABLE};
use super::requests::Fate;
use crate::model::cells::Cells;
use crate::model::column::Column;
use crate::model::ending::Ending;
use crate::model::error::QueryError;
use crate::model::filter::Filter;
use crate::model::point::Vantage;
use crate::model::request::Request;
use crate::queries::patience::{CurvePoint, WaitsByOutcome};
use crate::queries::scope::Scope;
use crate::queries::summary::Summary;
use crate::table::ranking::{Order, Ranking};
use crate::table::source::Table;

const LONGEST_GAP: Column = Column::Field(Field::GapMaxMs);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Reason {
    Median,
    P95,
    Slowest,
    LongestStall,
    LatestGiveUp,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Timings {
    pub answers: Vec<Timing>,
    /// How many requests they were chosen from.
    pub requests: usize,
    /// Empty unless browsers have measured enough waits.
    pub patience: Vec<CurvePoint>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Timing {
    /// One answer can be both the slowest and that with the longest stall.
    pub reasons: Vec<Reason>,
    /// The outermost record of its request that can be replayed.
    pub record: Record,
    pub start_ms: Option<f64>,
    pub variant: Option<String>,
}

/// The ids of the chosen answers. A table has no rhythms, so their records must still be looked up.
#[derive(Default)]
pub struct Shortlist {
    pub ids: Vec<(Reason, String)>,
    /// The timings, which have no answers yet.
    pub timings: Timings,
}

pub fn was_given_up(record: &Record) -> bool {
    Ending::of(record).was_given_up()
}

/// Someone who left before the first chunk has no rhythm, but their wait can be played.
pub fn can_be_replayed(record: &Record) -> bool {
    !record.rhythm().is_empty() || (was_given_up(record) && record.get(Field::TotalMs).is_some())
}

impl Timings {
    /// Does nothing if the request cannot be replayed.
    pub fn add(&mut self, request: &Request, reason: Option<Reason>) {
        let Some(record) = request.records().iter().find(|it| can_be_replayed(it)) else {
            return;
        };
        match self.answers.iter_mut().find(|it| it.record == *record) {
            Some(known) => known.reasons.extend(reason),
            None => self.answers.push(Timing {
                reasons: reason.into_iter().collect(),
                record: record.clone(),
                start_ms: request.start_ms(),
                variant: request.label(Field::Variant).map(str::to_owned),
            }),
        }
    }
}

impl Shortlist {
    /// Chooses the answers. It looks at one vantage point only: the browser's, if there is one.
    pub fn of(question: &Question, table: &dyn Table) -> Result<Self, QueryError> {
        let Some(scope) = Scope::of(&question.query, table)? else {
            return Ok(Self::default());
        };
        let [subgroups] = scope.ask([scope.question([])])?;
        let mut all = [Group::listed(Vec::new(), Summary::of(&subgroups).figures())];
        replays::fill_in(&scope, &[], &mut all)?;
        let [median, p95] = all[0].replays.clone();

        let wait = scope.metric.column();
        let replayable = scope.narrowed([Filter::is(REPLAYABLE, "true")]);
        let answered = replayable.narrowed([Filter::has_number(wait.clone())]);
        let stalled = replayable.narrowed([
            Filter::has_number(LONGEST_GAP),
            Filter::NotBelow(LONGEST_GAP, STALL_MS),
        ]);
        let left = scope.narrowed([Fate::filter(scope.metric, |fate| fate == Fate::GaveUp)]);
        let found = [
            (Reason::Median, median),
            (Reason::P95, p95),
            (Reason::Slowest, id_of_greatest(&answered, wait)?),
            (Reason::LongestStall, id_of_greatest(&stalled, LONGEST_GAP)?),
            (Reason::LatestGiveUp, id_of_greatest(&left, Column::TIME)?),
        ];

        let mut shortlist = Self::default();
        for (reason, id) in found {
            shortlist.ids.extend(id.map(|id| (reason, id)));
        }
        shortlist.timings.requests = scope.row_count;
        if scope.point.vantage == Vantage::Browser {
            // The lab shows no interval, which is all that visits would change.
            let waits = WaitsByOutcome::of(&subgroups, 1.0);
            shortlist.timings.patience = waits.points(&waits.patience());
        }
        Ok(shortlist)
    }
}

fn id_of_greatest(scope: &Scope, by: Column) -> Result<Option<String>, QueryError> {
    let ranking = Ranking {
        by,
        order: Order::Descending,
        per: Vec::new(),
        count: 1,
    };
    let Some(first) = scope.table.rank(&scope.filters, &ranking)?.pop() else {
        return Ok(None);
    };
    let id = Column::Field(Field::Id);
    let only = scope.narrowed([Filter::Among(vec![first.serial])]);
    let rows = only.select(vec![id.clone()])?;
    let row = rows.rows().next();
    Ok(row.and_then(|row| row.label(&id).map(String::from)))
}
