//! The ids by which records find each other.

use std::collections::{HashMap, HashSet};

use firstink_core::{Field, Record};

use crate::stats::sorting::Sorting;

/// The fields that records are joined on.
pub const JOIN_KEYS: &[Field] = &[
    Field::RequestId,
    Field::UpstreamId,
    Field::ResponseId,
    Field::TraceId,
];

/// An id that occurs in more records than this joins none of them. An agent's trace of a hundred
/// model calls, each seen at three vantage points, stays below the limit.
pub const MAX_RECORDS_PER_KEY: usize = 500;

/// The kinds of id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum KeyKind {
    /// A request's id, or that which its upstream gave it.
    Request,
    /// The id in a model's stream.
    Response,
    /// The id of a trace.
    Trace,
    /// The id of a turn. It joins no records, but makes one turn of several requests.
    Turn,
}

impl KeyKind {
    /// All kinds, in the order in which the join tries them.
    pub const ALL: [Self; 4] = [Self::Request, Self::Response, Self::Trace, Self::Turn];

    /// The fields that hold such an id.
    pub fn fields(self) -> &'static [Field] {
        match self {
            Self::Request => &[Field::RequestId, Field::UpstreamId],
            Self::Response => &[Field::ResponseId],
            Self::Trace => &[Field::TraceId],
            Self::Turn => &[Field::TurnId],
        }
    }

    /// The record's ids of this kind.
    pub fn of(self, record: &Record) -> impl Iterator<Item = &str> {
        // Empty and all-zero ids are how tracers and logs write "none". Turns may be numbered from 0.
        let is_an_id =
            move |id: &&str| self == Self::Turn || !id.trim_matches(['0', '-']).is_empty();
        let ids = self.fields().iter().filter_map(|&field| record.text(field));
        ids.filter(is_an_id)
    }

    /// All of a record's ids, each once.
    pub fn all_of(record: &Record) -> Vec<(Self, &str)> {
        let of_kind = |kind: Self| kind.of(record).map(move |id| (kind, id));
        let mut keys: Vec<_> = Self::ALL.into_iter().flat_map(of_kind).collect();
        keys.dedup();
        keys
    }
}

/// The ids that over [`MAX_RECORDS_PER_KEY`] records have.
#[derive(Debug, Default)]
pub struct CrowdedKeys(HashMap<KeyKind, HashSet<String>>);

impl CrowdedKeys {
    pub(crate) fn among(records: &[Record]) -> Self {
        let mut keys: Vec<_> = records.iter().flat_map(KeyKind::all_of).collect();
        keys.order_by(Ord::cmp);
        let mut crowded = Self::default();
        for same in keys.chunk_by(|a, b| a == b) {
            if same.len() > MAX_RECORDS_PER_KEY {
                let (kind, id) = same[0];
                crowded.insert(kind, id);
            }
        }
        crowded
    }

    /// Marks an id as crowded.
    pub fn insert(&mut self, kind: KeyKind, id: &str) {
        self.0.entry(kind).or_default().insert(id.into());
    }

    pub(crate) fn contains(&self, kind: KeyKind, id: &str) -> bool {
        self.0.get(&kind).is_some_and(|ids| ids.contains(id))
    }
}
