//! Finds the records that belong to one request. The result does not depend on their order, and in
//! doubt records stay apart: a false join would show a delay that never happened.

mod conflicts;
mod sets;
mod trace_spans;
mod turns;

use std::collections::HashMap;

use firstink_core::{Field, Record};
use sets::Sets;

use super::keys::{CrowdedKeys, JOIN_KEYS, KeyKind};
use super::point::holds_only_spans;
use super::request::{Request, Unjoined};
use crate::stats::sorting::Sorting;

/// Every record ends up in exactly one request, except for those that hold only the spans of a trace.
pub fn join(records: Vec<Record>) -> Vec<Request> {
    let crowded = CrowdedKeys::among(&records);
    join_partial(records, &crowded)
}

/// Like [`join`], for a part of a store's records. `crowded` holds the ids that are crowded in the
/// whole store.
pub fn join_partial(records: Vec<Record>, crowded: &CrowdedKeys) -> Vec<Request> {
    let (spans, records): (Vec<_>, Vec<_>) = records.into_iter().partition(holds_only_spans);
    let mut sets = Sets::new(&records);
    let groups = [KeyKind::Request, KeyKind::Response, KeyKind::Trace]
        .map(|key| (key, groups(&records, key, crowded)));
    for (key, groups) in &groups {
        for group in groups {
            sets.unite(group, *key);
        }
    }
    // By now each call has its own records together. A response id is that of one call.
    for (key, groups) in groups.iter().filter(|(key, _)| *key != KeyKind::Response) {
        for group in groups {
            sets.unite_across_calls(group, *key);
        }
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
    let mut requests = Vec::new();
    for (set, members) in members.into_iter().enumerate() {
        let own: Vec<_> = members
            .iter()
            .filter_map(|&index| records[index].take())
            .collect();
        let unjoined = match &own[..] {
            [] => continue,
            [_] if causes[set].is_some() => Some(Unjoined::OtherCall),
            [record] if shares_an_id[set] || has_crowded_key(record, crowded) => {
                Some(Unjoined::SharedId)
            }
            [record] => Some(why_alone(record)),
            _ => None,
        };
        let mut request = Request::new(own, unjoined);
        request.other_calls = other_calls.remove(&set).unwrap_or_default();
        requests.push(request);
    }
    trace_spans::attach(spans, &mut requests, crowded);
    turns::attach(&mut requests, crowded);
    requests
}

/// The indexes of the records that have one id, for each id that several have.
fn groups(records: &[Record], key: KeyKind, crowded: &CrowdedKeys) -> Vec<Vec<usize>> {
    let mut ids = Vec::new();
    for (index, record) in records.iter().enumerate() {
        ids.extend(key.of(record).map(|id| (id, index)));
    }
    ids.order_by(Ord::cmp);
    let shared = ids
        .chunk_by(|a, b| a.0 == b.0)
        .filter(|same| same.len() > 1 && !crowded.contains(key, same[0].0));
    shared
        .map(|same| same.iter().map(|(_, index)| *index).collect())
        .collect()
}

fn has_crowded_key(record: &Record, crowded: &CrowdedKeys) -> bool {
    let mut keys = KeyKind::all_of(record).into_iter();
    keys.any(|(kind, id)| kind != KeyKind::Turn && crowded.contains(kind, id))
}

fn why_alone(record: &Record) -> Unjoined {
    if record.entry(Field::Missing, Field::RequestId.name()) == Some("cross_origin") {
        Unjoined::HiddenId
    } else if JOIN_KEYS.iter().all(|&field| record.get(field).is_none()) {
        Unjoined::NoId
    } else {
        Unjoined::NoMatch
    }
}
