//! Records in sets, each of which becomes a request.

use std::cmp::Reverse;

use firstink_core::{Field, Outcome, Record};

use super::conflicts;
use crate::model::keys::KeyKind;
use crate::model::point::{Depth, first_token_ms, vantage_and_hop};
use crate::stats::sorting::Sorting;

/// Disjoint sets of records. A record is known by its index, and a set by the index of one member.
pub struct Sets<'a> {
    records: &'a [Record],
    owners: Vec<usize>,
    pub members: Vec<Vec<usize>>,
    /// For each set, whether it shares an id with a set that it could not be united with.
    pub shares_an_id: Vec<bool>,
    /// For a set that is one more model call of a request, a record of that request.
    caused_by: Vec<Option<usize>>,
}

/// The order of model calls, from the likeliest to have given the answer to the least likely. The
/// first field that differs decides.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct CallRank<'a> {
    has_failed: bool,
    has_not_streamed: bool,
    /// The difference between how long the call streamed and how long the answer did. Both are
    /// durations, so no two clocks are compared.
    mismatch_ms: i64,
    /// The latest call is the likeliest.
    start_ms: Reverse<i64>,
    /// This keeps the choice from depending on the records' order.
    id: Option<&'a str>,
}

impl<'a> Sets<'a> {
    pub fn new(records: &'a [Record]) -> Self {
        Self {
            records,
            owners: (0..records.len()).collect(),
            members: (0..records.len()).map(|index| vec![index]).collect(),
            shares_an_id: vec![false; records.len()],
            caused_by: vec![None; records.len()],
        }
    }

    /// The set of the request that has caused this one as one more model call.
    pub fn cause_of(&self, set: usize) -> Option<usize> {
        let cause = self.owners[self.caused_by[set]?];
        (cause != set).then_some(cause)
    }

    /// Unites the sets of these records, which share an id, unless they conflict.
    pub fn unite(&mut self, group: &[usize], key: KeyKind) {
        let sets = self.sets_of(group);
        if self.may_unite(&sets, key) {
            self.merge(&sets);
        } else {
            for set in sets {
                self.shares_an_id[set] = true;
            }
        }
    }

    /// One request can cause several model calls, all under its id. It is still one request up to
    /// there, and goes on with the call that gave its answer.
    pub fn unite_across_calls(&mut self, group: &[usize], key: KeyKind) {
        let sets = self.sets_of(group);
        let repeated = self.repeated(&sets);
        if repeated.is_empty() {
            return;
        }
        let is_call = |&set: &usize| self.is_one_of_the_calls(set, &repeated);
        let (mut calls, outer): (Vec<_>, Vec<_>) = sets.into_iter().partition(is_call);
        if outer.is_empty() || !self.may_unite(&outer, key) {
            return;
        }
        self.merge(&outer);
        let request = outer[0];
        let has_time = |&set: &usize| self.records_of(set).any(|it| it.get(Field::Time).is_some());
        if !calls.iter().all(has_time) {
            return;
        }
        let streaming_ms = self
            .records_of(request)
            .filter_map(streaming_ms)
            .reduce(f64::max);
        calls.order_by_key(|&set| self.call_rank(set, streaming_ms));
        let has_succeeded = !self.has_failed(calls[0]);
        for call in calls {
            let is_failed_attempt = has_succeeded && self.has_failed(call);
            if !is_failed_attempt && self.may_unite(&[request, call], key) {
                self.merge(&[request, call]);
            } else {
                self.caused_by[call] = Some(request);
            }
        }
    }

    /// Whether a set is one of several model calls: it has a repeated vantage point, or lies behind
    /// one.
    fn is_one_of_the_calls(&self, set: usize, repeated: &[&Record]) -> bool {
        let total_ms = |record: &Record| record.number(Field::TotalMs).unwrap_or(0.0);
        let is_repeated = |record| {
            repeated
                .iter()
                .any(|it| vantage_and_hop(it) == vantage_and_hop(record))
        };
        let lies_behind = |record: &Record| {
            let holds_it = |it: &&Record| {
                Depth::of(it) <= Depth::of(record) && total_ms(it) >= total_ms(record)
            };
            repeated.iter().any(holds_it)
        };
        // A browser's record is never further in, so among several of them nothing is outside.
        repeated
            .iter()
            .any(|record| Depth::of(record) == Depth::Client)
            || self.records_of(set).any(is_repeated)
            || self.records_of(set).all(lies_behind)
    }

    /// `answer_ms` is how long the answer has streamed.
    fn call_rank(&self, set: usize, answer_ms: Option<f64>) -> CallRank<'a> {
        let records = || self.records_of(set);
        let streamed_ms = records().filter_map(streaming_ms).reduce(f64::max);
        let total_ms = records()
            .filter_map(|it| it.number(Field::TotalMs))
            .reduce(f64::max);

        let start_ms = records()
            .filter_map(|it| it.number(Field::Time))
            .fold(0.0, f64::max);
        let id = records().filter_map(|it| it.text(Field::Id)).min();
        let has_failed = self.has_failed(set);
        let mismatch_ms = match (answer_ms, streamed_ms.or(total_ms)) {
            (Some(answer_ms), Some(call_ms)) if !has_failed => (answer_ms - call_ms).abs(),
            _ => 0.0,
        };
        CallRank {
            has_failed,
            has_not_streamed: streamed_ms.is_none(),
            mismatch_ms: mismatch_ms as i64,
            start_ms: Reverse(start_ms as i64),
            id,
        }
    }

    fn has_failed(&self, set: usize) -> bool {
        self.records_of(set)
            .all(|record| record.outcome() == Some(Outcome::Error))
    }

    fn may_unite(&self, sets: &[usize], key: KeyKind) -> bool {
        if !self.repeated(sets).is_empty() {
            return false;
        }
        let records: Vec<Vec<_>> = sets
            .iter()
            .map(|&set| self.records_of(set).collect())
            .collect();
        !conflicts::any_conflict(&records, key)
    }

    /// The records whose vantage point comes more than once in these sets.
    fn repeated(&self, sets: &[usize]) -> Vec<&'a Record> {
        let mut all: Vec<_> = sets.iter().flat_map(|&set| self.records_of(set)).collect();
        all.order_by_key(|record| vantage_and_hop(record));
        let by_point = all.chunk_by(|a, b| vantage_and_hop(a) == vantage_and_hop(b));
        by_point
            .filter(|same| same.len() > 1)
            .flatten()
            .copied()
            .collect()
    }

    /// Merges the sets into the first of them.
    fn merge(&mut self, sets: &[usize]) {
        let Some((&first, others)) = sets.split_first() else {
            return;
        };
        for &other in others {
            let moved = std::mem::take(&mut self.members[other]);
            for &index in &moved {
                self.owners[index] = first;
            }
            self.members[first].extend(moved);
        }
    }

    fn sets_of(&self, group: &[usize]) -> Vec<usize> {
        let mut sets: Vec<_> = group.iter().map(|&index| self.owners[index]).collect();
        sets.order_by(Ord::cmp);
        sets.dedup();
        sets
    }

    fn records_of(&self, set: usize) -> impl Iterator<Item = &'a Record> {
        self.members[set].iter().map(|&index| &self.records[index])
    }
}

/// How long a record streamed: from the first text, or else the first sign of an answer, to the
/// end.
fn streaming_ms(record: &Record) -> Option<f64> {
    let first_ms = record
        .number(Field::FirstContentMs)
        .or(first_token_ms(record))
        .or(record.number(Field::FirstChunkMs))?;
    Some(record.number(Field::TotalMs)? - first_ms)
}
