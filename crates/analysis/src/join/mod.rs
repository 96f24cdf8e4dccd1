//! Finds the records that belong to one request. The result does not depend on their order, and in
//! doubt records stay apart: a false join would show a delay that never happened.

mod doubts;
mod side_spans;
mod summary;

use std::collections::HashMap;

use firstink_core::{Field, Outcome, Record};
pub(crate) use summary::{Chain, summarise};
pub use summary::{Joined, Unjoined};

use crate::point::{SIDE_SPAN_HOP, depth, place};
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

/// Every record ends up in exactly one request, except for single spans that belong to none.
pub fn join(records: Vec<Record>) -> Vec<Request> {
    let (spans, records): (Vec<_>, Vec<_>) = records
        .into_iter()
        .partition(|record| place(record) == (Vantage::Server, Some(SIDE_SPAN_HOP)));
    let mut sets = Sets {
        records: &records,
        owners: (0..records.len()).collect(),
        members: (0..records.len()).map(|index| vec![index]).collect(),
        shares_an_id: vec![false; records.len()],
    };
    for key in [Key::Request, Key::Response, Key::Trace] {
        let ids = records
            .iter()
            .enumerate()
            .flat_map(|(index, record)| key.of(record).map(move |id| (id, index)));
        let mut ids: Vec<_> = ids.collect();
        ids.sort_unstable();
        for group in ids
            .chunk_by(|a, b| a.0 == b.0)
            .filter(|group| group.len() > 1)
        {
            sets.unite(group.iter().map(|(_, index)| *index), key);
        }
    }
    let Sets {
        members,
        shares_an_id,
        ..
    } = sets;
    let mut records: Vec<_> = records.into_iter().map(Some).collect();
    let request = |members: Vec<usize>| {
        let own: Vec<_> = members
            .iter()
            .filter_map(|&index| records[index].take())
            .collect();
        let unjoined = (own.len() == 1).then(|| why_alone(&own[0], shares_an_id[members[0]]));
        Request::new(own, unjoined)
    };
    let mut requests: Vec<_> = members
        .into_iter()
        .filter(|members| !members.is_empty())
        .map(request)
        .collect();
    side_spans::attach(spans, &mut requests);
    requests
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

/// Records by their index, in sets that each go by the index of one member.
struct Sets<'a> {
    records: &'a [Record],
    owners: Vec<usize>,
    members: Vec<Vec<usize>>,
    shares_an_id: Vec<bool>,
}

impl<'a> Sets<'a> {
    /// Unites the sets of these records, which have one id, as far as that is beyond doubt.
    fn unite(&mut self, group: impl Iterator<Item = usize>, key: Key) {
        let mut sets: Vec<_> = group.map(|index| self.owners[index]).collect();
        sets.sort_unstable();
        sets.dedup();
        let mut all: Vec<_> = sets.iter().flat_map(|&set| self.records_of(set)).collect();
        all.sort_by_key(|record| place(record));
        let repeated: Vec<_> = all
            .chunk_by(|a, b| place(a) == place(b))
            .filter(|same| same.len() > 1)
            .collect();
        let is_doubtful = if repeated.is_empty() {
            doubts::contradict(&self.lists(&sets), key)
        } else {
            true
        };
        if is_doubtful {
            sets.iter().for_each(|&set| self.shares_an_id[set] = true);
            // One request can cause several further in, all under its id. Up to there it is still one.
            let total_ms = |record: &Record| record.number(Field::TotalMs).unwrap_or(0.0);
            let bounds: Vec<_> = repeated
                .iter()
                .map(|same| {
                    (
                        depth(same[0]),
                        same.iter().map(|it| total_ms(it)).fold(0.0, f64::max),
                    )
                })
                .collect();
            let is_outside = |record: &Record| {
                bounds.iter().all(|&(inner, ms)| {
                    depth(record) < inner || (depth(record) == inner && total_ms(record) > ms)
                })
            };
            sets.retain(|&set| key == Key::Request && self.records_of(set).all(is_outside));
        }
        if let [first, others @ ..] = &sets[..] {
            for &other in others {
                let moved = std::mem::take(&mut self.members[other]);
                moved.iter().for_each(|&index| self.owners[index] = *first);
                self.members[*first].extend(moved);
            }
        }
    }

    fn records_of(&self, set: usize) -> impl Iterator<Item = &'a Record> {
        self.members[set].iter().map(|&index| &self.records[index])
    }

    fn lists(&self, sets: &[usize]) -> Vec<Vec<&'a Record>> {
        sets.iter()
            .map(|&set| self.records_of(set).collect())
            .collect()
    }
}
