//! Finds the records that share keys with others, through the indexes of those keys.

use std::collections::{HashSet, VecDeque};

use firstink_analysis::JOIN_KEYS;
use firstink_core::{Field, Record};
use rusqlite::Connection;
use rustc_hash::FxHashSet;

use super::read::select;
use super::{row, schema};
use crate::Problem;
use crate::circle::{Circle, family};
use crate::engine::{MAX_RELATED, MAX_WITH_ONE_ID, id_of};

/// `records`, each with its `seq`, and all up to `last_seq` that they could be joined with.
pub fn circle(
    connection: &Connection,
    fields: &[Field],
    records: Vec<(i64, Record)>,
    last_seq: i64,
) -> Result<Circle<i64>, Problem> {
    let search = |field: &Field| {
        let sql = format!(
            "SELECT seq FROM records WHERE {} = ?1 AND seq <= ?2 LIMIT {}",
            field.name(),
            MAX_WITH_ONE_ID + 1
        );
        let is_used = connection
            .prepare(&format!(
                "SELECT 1 FROM records WHERE {} IS NOT NULL",
                field.name()
            ))?
            .exists([])?;
        Ok(is_used.then_some((*field, connection.prepare(&sql)?)))
    };
    let mut searches: Vec<_> = JOIN_KEYS
        .iter()
        .filter_map(|it| search(it).transpose())
        .collect::<Result<_, Problem>>()?;
    let mut fetch =
        connection.prepare_cached(&schema::select(fields, "records", "WHERE seq = ?"))?;
    let mut known: FxHashSet<_> = records.iter().map(|(seq, _)| *seq).collect();
    Circle::around(records, |mut keys, records| {
        // In this order, neighbouring searches share the pages of an index.
        keys.sort_unstable();
        let mut crowded = Vec::new();
        for (field, key) in keys {
            let mut found = Vec::new();
            for (_, search) in searches
                .iter_mut()
                .filter(|(own, _)| family(field).contains(own))
            {
                search
                    .query_map((&key, last_seq), |row| row.get::<_, i64>(0))?
                    .try_for_each(|seq| seq.map(|it| found.push(it)))?;
            }
            found.sort_unstable();
            found.dedup();
            if found.len() > MAX_WITH_ONE_ID {
                crowded.push((field, key));
                continue;
            }
            for seq in found.into_iter().filter(|&seq| known.insert(seq)) {
                records.extend(
                    fetch
                        .query_and_then([seq], |row| row::numbered(row, fields))?
                        .next()
                        .transpose()?,
                );
            }
        }
        Ok(crowded)
    })
}

pub fn related(connection: &Connection, ids: &[&str]) -> Result<Vec<Record>, Problem> {
    let tests: Vec<_> = [Field::Id]
        .iter()
        .chain(JOIN_KEYS)
        .map(|field| format!("{} = ?1", field.name()))
        .collect();
    let rest = format!("WHERE {} LIMIT {MAX_WITH_ONE_ID}", tests.join(" OR "));
    let (mut records, mut found, mut asked) = (Vec::new(), HashSet::new(), HashSet::new());
    for &id in ids {
        let (mut waiting, most) = (VecDeque::from([id.to_owned()]), records.len() + MAX_RELATED);
        asked.insert(id.to_owned());
        while let Some(id) = waiting.pop_front().filter(|_| records.len() < most) {
            for record in select(connection, Field::ALL, &rest, [id])? {
                if found.insert(id_of(&record).to_owned()) {
                    let keys = JOIN_KEYS
                        .iter()
                        .filter_map(|&field| record.text(field))
                        .map(str::to_owned);
                    waiting.extend(keys.filter(|key| asked.insert(key.clone())));
                    records.push(record);
                }
            }
        }
    }
    Ok(records)
}
