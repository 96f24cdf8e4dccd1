//! Finds the records that belong to one request. The result does not depend on their order, and in
//! doubt records stay apart: a false join would show a delay that never happened.

mod doubts;
mod sets;
mod summary;
mod trace_spans;

use std::collections::HashMap;

use firstink_core::{Field, Outcome, Record};
use sets::Sets;
pub(crate) use summary::{Chain, summarise};
pub use summary::{Joined, Unjoined};

use crate::point::holds_only_spans;
use crate::{Request, Vantage};

/// The fields that records are joined on.
pub const JOIN_KEYS: &[Field] = &[
    Field::RequestId,
    Field::UpstreamId,
    Field::ResponseId,
    Field::TraceId,
];

/// The kinds of id, in the order in which they are tried.
#[derive(Clone, Copy, PartialEq)]
enum Key {
    Request,
    Response,
    Trace,
}

impl Key {
    fn of(self, record: &Record) -> impl Iterator<Item = &str> {
        let fields = [&JOIN_KEYS[..2], &JOIN_KEYS[2..3], &JOIN_KEYS[3..]][self as usize];
        // Empty and all-zero ids are how tracers and logs write "none".
        fields
            .iter()
            .filter_map(|&field| record.text(field))
            .filter(|id| !id.trim_matches(['0', '-']).is_empty())
    }
}

/// What [`replaces`] reads of a record.
pub const REPLACEMENT_FIELDS: &[Field] = &[
    Field::Id,
    Field::Vantage,
    Field::Outcome,
    Field::TotalMs,
    Field::FoundBy,
];

/// How sure a record's sender was that the answer was over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Finality {
    /// The page was hidden during the answer, and may yet come back.
    Abandoned,
    /// The format has no end that the kit knows, so the text may go on after a long pause.
    Presumed,
    /// The answer was seen to end.
    Final,
}

impl Finality {
    /// The finality of a record.
    pub fn of(record: &Record) -> Self {
        if record.outcome() == Some(Outcome::Abandoned) {
            Self::Abandoned
        } else if record.text(Field::FoundBy) == Some("screen") {
            Self::Presumed
        } else {
            Self::Final
        }
    }
}

/// Of two records with one id, the more final one is kept. If neither is final, the one that has
/// followed the answer for longer is kept. Otherwise the first is.
pub fn replaces(later: &Record, first: &Record) -> bool {
    let rank = |record: &Record| match Finality::of(record) {
        Finality::Final => (Finality::Final, None),
        finality => (finality, record.number(Field::TotalMs)),
    };
    Vantage::of(first) == Vantage::of(later) && rank(later) > rank(first)
}

/// One record for each id, as a store keeps them.
pub fn distinct(all: impl IntoIterator<Item = Record>) -> Vec<Record> {
    let (mut records, mut known) = (Vec::<Record>::new(), HashMap::new());
    for record in all {
        let index = *known
            .entry(record.text(Field::Id).map(str::to_owned))
            .or_insert(records.len());
        match records.get_mut(index) {
            None => records.push(record),
            Some(first) if replaces(&record, first) => *first = record,
            Some(_) => {}
        }
    }
    records
}

/// Every record ends up in exactly one request, except for those that hold only the spans of a trace.
pub fn join(records: Vec<Record>) -> Vec<Request> {
    let (spans, records): (Vec<_>, Vec<_>) = records.into_iter().partition(holds_only_spans);
    let mut sets = Sets::new(&records);
    let groups = [Key::Request, Key::Response, Key::Trace].map(|key| (key, groups(&records, key)));
    for (key, groups) in &groups {
        groups.iter().for_each(|group| sets.unite(group, *key));
    }
    // By now each call has its own records together. A response id is that of one call.
    for (key, groups) in groups.iter().filter(|(key, _)| *key != Key::Response) {
        groups
            .iter()
            .for_each(|group| sets.unite_across_calls(group, *key));
    }
    let causes: Vec<_> = (0..records.len()).map(|set| sets.cause_of(set)).collect();
    let mut other_calls = HashMap::<usize, Vec<Record>>::new();
    for (members, cause) in sets.members.iter().zip(&causes) {
        if let Some(cause) = cause {
            let calls = other_calls.entry(*cause).or_default();
            calls.extend(members.iter().map(|&index| records[index].clone()));
        }
    }
    let Sets {
        members,
        shares_an_id,
        ..
    } = sets;
    let mut records: Vec<_> = records.into_iter().map(Some).collect();
    let request = |(set, members): (usize, Vec<usize>)| {
        let own: Vec<_> = members
            .iter()
            .filter_map(|&index| records[index].take())
            .collect();
        let unjoined = match &own[..] {
            [] => return None,
            [_] if causes[set].is_some() => Some(Unjoined::OtherCall),
            [record] => Some(why_alone(record, shares_an_id[set])),
            _ => None,
        };
        let mut request = Request::new(own, unjoined);
        request.other_calls = other_calls.remove(&set).unwrap_or_default();
        Some(request)
    };
    let mut requests: Vec<_> = members
        .into_iter()
        .enumerate()
        .filter_map(request)
        .collect();
    trace_spans::attach(spans, &mut requests);
    requests
}

/// The indexes of the records that have one id, for each id that several have.
fn groups(records: &[Record], key: Key) -> Vec<Vec<usize>> {
    let mut ids = Vec::new();
    for (index, record) in records.iter().enumerate() {
        ids.extend(key.of(record).map(|id| (id, index)));
    }
    ids.sort_unstable();
    let shared = ids
        .chunk_by(|a, b| a.0 == b.0)
        .filter(|same| same.len() > 1);
    shared
        .map(|same| same.iter().map(|(_, index)| *index).collect())
        .collect()
}

fn why_alone(record: &Record, shares_an_id: bool) -> Unjoined {
    if shares_an_id {
        Unjoined::SharedId
    } else if record.entry(Field::Missing, Field::RequestId.name()) == Some("cross_origin") {
        Unjoined::HiddenId
    } else if JOIN_KEYS.iter().all(|&field| record.get(field).is_none()) {
        Unjoined::NoId
    } else {
        Unjoined::NoMatch
    }
}
