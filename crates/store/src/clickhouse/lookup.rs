//! Finds records by their ids and keys, through the table `keys`.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use firstink_analysis::MAX_RECORDS_PER_KEY;
use firstink_core::{Field, Record};
use rustc_hash::{FxHashMap, FxHashSet};

use super::keys::hash_of;
use super::row::{self, Location, hash};
use super::shards::Shards;
use super::sql;
use super::tables::Table;
use crate::error::ErrorKind;
use crate::joiner::{Holders, JOINED_FIELDS, Key, Lookup};

/// A statement names no more hashes than this.
pub const MAX_HASHES_PER_QUERY: usize = 200_000;

/// What some locations hold.
pub struct Found {
    /// One record for each id.
    pub records: Vec<(Location, Record)>,
    /// Where a record lies that has lost to another with its id, and is not void yet. Copies lie
    /// apart if they differ in their start, or came before and after a shard was added.
    pub superseded: Vec<Location>,
    /// The locations that hold no record.
    pub empty: Vec<Location>,
}

/// The records whose ids have these hashes.
pub fn by_ids(shards: &Shards, id_hashes: &[u64], fields: &[Field]) -> Result<Found, ErrorKind> {
    let locations = locate(shards, id_hashes, "AND key_hash = id_hash")?;
    fetch(shards, locations.into_values().flatten().collect(), fields)
}

/// The records that have one of these texts as their id, or as a key that they are joined on.
pub fn by_any_ids(shards: &Shards, texts: &[&str]) -> Result<Vec<Record>, ErrorKind> {
    let hashes: Vec<_> = texts.iter().map(|text| hash(text)).collect();
    let locations = locate(
        shards,
        &hashes,
        &format!("LIMIT {MAX_RECORDS_PER_KEY} BY key_hash"),
    )?;
    let found = fetch(
        shards,
        locations.into_values().flatten().collect(),
        Field::ALL,
    )?;
    Ok(found
        .records
        .into_iter()
        .map(|(_, record)| record)
        .collect())
}

impl Lookup for Shards {
    type Location = Location;

    /// The table does not say when a key became crowded. A key with up to twice the limit may have become so just now,
    /// so its records are still listed.
    fn holders(&self, keys: &[Key]) -> Result<Vec<Holders<Location>>, ErrorKind> {
        let limit = 2 * MAX_RECORDS_PER_KEY;
        let hashes: Vec<_> = keys.iter().map(|(kind, id)| hash_of(*kind, id)).collect();
        let locations = locate(self, &hashes, &format!("LIMIT {} BY key_hash", limit + 1))?;
        let holders = |hash| {
            let mut locations = Vec::from_iter(locations.get(hash).into_iter().flatten().copied());
            let is_crowded = locations.len() > MAX_RECORDS_PER_KEY;
            if locations.len() > limit {
                locations.clear();
            }
            Holders {
                is_crowded,
                locations,
            }
        };
        Ok(hashes.iter().map(holders).collect())
    }

    fn records(&self, locations: Vec<Location>) -> Result<Vec<(Location, Record)>, ErrorKind> {
        Ok(fetch(self, locations, &JOINED_FIELDS)?.records)
    }
}

/// For the hash of each key, the locations of the records that have it.
type Locations = FxHashMap<u64, FxHashSet<Location>>;

/// `sql_suffix` follows the query's `WHERE` condition.
fn locate(shards: &Shards, hashes: &[u64], sql_suffix: &str) -> Result<Locations, ErrorKind> {
    let mut locations = Locations::default();
    for hashes in hashes.chunks(MAX_HASHES_PER_QUERY) {
        let query = |shard| {
            let own: Vec<_> = hashes
                .iter()
                .filter(|&&hash| shards.may_have(shard, hash))
                .collect();
            let keys = shards.table(Table::Keys);
            // A key that was written twice must count once against a limit.
            let sql = format!(
                "SELECT DISTINCT key_hash, toUInt32(shard), start_s, id_hash FROM {keys} WHERE key_hash IN {} {sql_suffix}",
                sql::set("UInt64", &own)
            );
            (!own.is_empty()).then_some((shard, sql))
        };
        shards.select_each((0..shards.count()).filter_map(query), |row, _| {
            let key = row.u64()?;
            let shard = row.u32()? as usize;
            let location = Location::read(row, shard)?;
            let of_key = locations.entry(key).or_default();
            // The record may lie on a shard that was added a moment ago, and that this process does not know.
            if shard < shards.count() {
                of_key.insert(location);
            }
            Ok(())
        })?;
    }
    Ok(locations)
}

/// One version of a row in `records`.
struct StoredRow {
    location: Location,
    version: u64,
    is_void: bool,
    record: Record,
}

/// Picks among versions by itself, since `FINAL` would read every column of the rows around.
fn fetch(
    shards: &Shards,
    mut locations: Vec<Location>,
    fields: &[Field],
) -> Result<Found, ErrorKind> {
    locations.sort_unstable();
    locations.dedup();
    let queries = locations
        .chunk_by(|a, b| a.shard == b.shard)
        .flat_map(|on_shard| on_shard.chunks(MAX_HASHES_PER_QUERY))
        .map(|chunk| (chunk[0].shard, rows_query(shards, chunk, fields)));
    let mut rows = shards.select_each(queries, |row, shard| {
        Ok(StoredRow {
            location: Location::read(row, shard)?,
            version: row.u64()?,
            is_void: row.u8()? > 0,
            record: row::read(row, fields)?,
        })
    })?;

    // In each location only the highest version counts, and it may be void.
    rows.sort_unstable_by_key(|row| (row.location, Reverse(row.version)));
    rows.dedup_by_key(|row| row.location);
    rows.retain(|row| !row.is_void);
    locations.retain(|location| {
        rows.binary_search_by_key(location, |row| row.location)
            .is_err()
    });

    // Of the locations that hold one id, the one with the highest version wins.
    rows.sort_by_key(|row| row.version);
    let mut winners = BTreeMap::new();
    let mut superseded = Vec::new();
    for row in rows {
        if let Some((loser, _)) = winners.insert(row.location.id_hash, (row.location, row.record)) {
            superseded.push(loser);
        }
    }
    Ok(Found {
        records: winners.into_values().collect(),
        superseded,
        empty: locations,
    })
}

/// `locations` must be sorted, and on one shard.
fn rows_query(shards: &Shards, locations: &[Location], fields: &[Field]) -> String {
    let by_second = locations.chunk_by(|a, b| a.start_s == b.start_s);
    let seconds = sql::set("UInt32", by_second.map(|same| same[0].start_s));
    let hashes = sql::set("UInt64", locations.iter().map(|it| it.id_hash));
    let columns = sql::columns(fields);
    let records = shards.table(Table::Records);
    format!(
        "SELECT start_s, id_hash, version, is_void, {columns} \
         FROM {records} PREWHERE id_hash IN {hashes} WHERE start_s IN {seconds}"
    )
}
