//! The records that some given ones could be joined with, found through the indexes of their keys.
//!
//! With these, a part of a store joins just as all of it would. One rule is added: a key that very many
//! records have joins none of them, where the join itself would doubt nearly all.

use firstink_analysis::{JOIN_KEYS, Request, join};
use firstink_core::{Field, Record};
use rusqlite::Connection;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Problem, row, schema};

/// Rollups are taken out by the same rule as they were put in, so this must not change.
const CROWD: usize = 64;

/// The fields that are searched for one key. An upstream's id is a request id too.
fn family(field: Field) -> &'static [Field] {
    match field {
        Field::RequestId | Field::UpstreamId => &[Field::RequestId, Field::UpstreamId],
        Field::ResponseId => &[Field::ResponseId],
        _ => &[Field::TraceId],
    }
}

/// Each once, by the first field of its family.
fn keys(record: &Record) -> impl Iterator<Item = (Field, &str)> {
    let is_twin = record.text(Field::UpstreamId) == record.text(Field::RequestId);
    let fields = JOIN_KEYS.iter().filter(move |&&field| !(is_twin && field == Field::UpstreamId));
    fields.filter_map(|&field| Some((family(field)[0], record.text(field)?)))
}

pub struct Circle {
    /// Each with its `seq`.
    pub records: Vec<(i64, Record)>,
    /// The keys that too many stored records have, which were not followed.
    crowded: FxHashSet<(Field, String)>,
}

impl Circle {
    /// `records`, and all up to `last_seq` that are linked to them by a chain of keys.
    pub fn around(
        connection: &Connection,
        fields: &[Field],
        mut records: Vec<(i64, Record)>,
        last_seq: i64,
    ) -> Result<Self, Problem> {
        let search = |field: &Field| {
            let sql = format!("SELECT seq FROM records WHERE {} = ?1 AND seq <= ?2 LIMIT {}", field.name(), CROWD + 1);
            let is_used =
                connection.prepare(&format!("SELECT 1 FROM records WHERE {} IS NOT NULL", field.name()))?.exists([])?;
            Ok(is_used.then_some((*field, connection.prepare(&sql)?)))
        };
        let mut searches: Vec<_> =
            JOIN_KEYS.iter().filter_map(|it| search(it).transpose()).collect::<Result<_, Problem>>()?;
        let mut fetch = connection.prepare_cached(&schema::select(fields, "records", "WHERE seq = ?"))?;
        let mut known: FxHashSet<_> = records.iter().map(|(seq, _)| *seq).collect();
        let (mut asked, mut crowded, mut done) = (FxHashSet::default(), FxHashSet::default(), 0);
        while done < records.len() {
            let new =
                records[done..].iter().flat_map(|(_, record)| keys(record)).map(|(field, key)| (field, key.to_owned()));
            let mut new: Vec<_> = new.filter(|key| asked.insert(key.clone())).collect();
            // In this order, neighbouring searches share the pages of an index.
            new.sort_unstable();
            done = records.len();
            for (field, key) in new {
                let mut found = Vec::new();
                for (_, search) in searches.iter_mut().filter(|(own, _)| family(field).contains(own)) {
                    search
                        .query_map((&key, last_seq), |row| row.get::<_, i64>(0))?
                        .try_for_each(|seq| seq.map(|it| found.push(it)))?;
                }
                found.sort_unstable();
                found.dedup();
                if found.len() > CROWD {
                    crowded.insert((field, key));
                    continue;
                }
                for seq in found.into_iter().filter(|&seq| known.insert(seq)) {
                    records.extend(fetch.query_and_then([seq], |row| row::numbered(row, fields))?.next().transpose()?);
                }
            }
        }
        Ok(Self { records, crowded })
    }

    /// The requests that there are if only the records with such a `seq` exist. All that were found must be among them.
    pub fn join(&self, exists: impl Fn(i64) -> bool) -> Vec<Request> {
        let records = || self.records.iter().filter(|(seq, _)| exists(*seq)).map(|(_, record)| record);
        let mut counts: FxHashMap<_, _> =
            self.crowded.iter().map(|(field, key)| ((*field, key.as_str()), CROWD)).collect();
        records().flat_map(keys).for_each(|key| *counts.entry(key).or_default() += 1);
        let without_crowded_keys = |record: &Record| {
            let is_crowded =
                |field: &&Field| record.text(**field).is_some_and(|key| counts[&(family(**field)[0], key)] > CROWD);
            let mut record = record.clone();
            JOIN_KEYS.iter().filter(is_crowded).for_each(|&field| drop(record.remove(field)));
            record
        };
        join(records().map(without_crowded_keys).collect())
    }
}
