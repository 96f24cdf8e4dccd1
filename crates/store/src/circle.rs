//! The records that some given ones could be joined with.
//!
//! With these, a part of a store joins just as all of it would. One rule is added: a key that very many
//! records have joins none of them, where the join itself would doubt nearly all.

use firstink_analysis::{JOIN_KEYS, Request, join};
use firstink_core::{Field, Record};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Problem;
use crate::engine::MAX_WITH_ONE_ID;

/// The fields that are searched for one key. An upstream's id is a request id too.
pub fn family(field: Field) -> &'static [Field] {
    match field {
        Field::RequestId | Field::UpstreamId => &[Field::RequestId, Field::UpstreamId],
        Field::ResponseId => &[Field::ResponseId],
        _ => &[Field::TraceId],
    }
}

/// Each once, by the first field of its family.
fn keys(record: &Record) -> impl Iterator<Item = (Field, &str)> {
    let is_twin = record.text(Field::UpstreamId) == record.text(Field::RequestId);
    let fields = JOIN_KEYS
        .iter()
        .filter(move |&&field| !(is_twin && field == Field::UpstreamId));
    fields.filter_map(|&field| Some((family(field)[0], record.text(field)?)))
}

/// A key, by the first field of its family.
pub type Key = (Field, String);

pub struct Circle<P> {
    /// Each with its place in the database.
    pub records: Vec<(P, Record)>,
    /// The keys that too many stored records have, which were not followed.
    crowded: FxHashSet<Key>,
}

impl<P> Circle<P> {
    /// `records`, and all that are linked to them by a chain of keys. `follow` takes some keys, adds
    /// the records with them that are not there yet, and returns the keys that are crowded.
    pub fn around(
        mut records: Vec<(P, Record)>,
        mut follow: impl FnMut(Vec<Key>, &mut Vec<(P, Record)>) -> Result<Vec<Key>, Problem>,
    ) -> Result<Self, Problem> {
        let (mut asked, mut crowded, mut done) = (FxHashSet::default(), FxHashSet::default(), 0);
        while done < records.len() {
            let new = records[done..]
                .iter()
                .flat_map(|(_, record)| keys(record))
                .map(|(field, key)| (field, key.to_owned()));
            let new = new.filter(|key| asked.insert(key.clone())).collect();
            done = records.len();
            crowded.extend(follow(new, &mut records)?);
        }
        Ok(Self { records, crowded })
    }

    /// The requests that there are if only the records with such a place exist. All that were found must be among them.
    pub fn join(&self, exists: impl Fn(&P) -> bool) -> Vec<Request> {
        let records = || {
            self.records
                .iter()
                .filter(|(place, _)| exists(place))
                .map(|(_, record)| record)
        };
        let mut counts: FxHashMap<_, _> = self
            .crowded
            .iter()
            .map(|(field, key)| ((*field, key.as_str()), MAX_WITH_ONE_ID))
            .collect();
        records()
            .flat_map(keys)
            .for_each(|key| *counts.entry(key).or_default() += 1);
        let without_crowded_keys = |record: &Record| {
            let is_crowded = |field: &&Field| {
                record
                    .text(**field)
                    .is_some_and(|key| counts[&(family(**field)[0], key)] > MAX_WITH_ONE_ID)
            };
            let mut record = record.clone();
            JOIN_KEYS
                .iter()
                .filter(is_crowded)
                .for_each(|&field| drop(record.remove(field)));
            record
        };
        join(records().map(without_crowded_keys).collect())
    }
}
