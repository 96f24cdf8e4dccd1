//! Finds records by their ids and keys, through the table `keys`.

use std::collections::BTreeMap;

use firstink_analysis::MAX_RECORDS_PER_KEY;
use firstink_core::{Field, Record};
use rustc_hash::{FxHashMap, FxHashSet};

use super::keys::hash_of;
use super::row::{self, Spot, hash};
use super::shards::Shards;
use super::sql;
use super::tables::Table;
use crate::error::Problem;
use crate::joiner::{Holders, JOINED_FIELDS, Key, Lookup};

/// A statement names no more hashes than this.
pub const AT_ONCE: usize = 200_000;

/// What some spots hold.
#[derive(Default)]
pub struct Found {
    /// One for each id.
    pub records: Vec<(Spot, Record)>,
    /// Where a record lies that has lost to another with its id, and is not void yet. Copies lie
    /// apart if they differ in their start, or came before and after a shard was added.
    pub beaten: Vec<Spot>,
    /// Where there is none.
    pub empty: Vec<Spot>,
}

/// The records whose ids have these hashes.
pub fn by_ids(shards: &Shards, id_hashes: &[u64], fields: &[Field]) -> Result<Found, Problem> {
    let spots = spots(shards, id_hashes, "AND key_hash = id_hash")?;
    fetch(shards, spots.into_values().flatten().collect(), fields)
}

/// The records that have one of these texts as their id, or as a key that they are joined on.
pub fn by_any_ids(shards: &Shards, texts: &[&str]) -> Result<Vec<Record>, Problem> {
    let hashes: Vec<_> = texts.iter().map(|text| hash(text)).collect();
    let spots = spots(
        shards,
        &hashes,
        &format!("LIMIT {MAX_RECORDS_PER_KEY} BY key_hash"),
    )?;
    let found = fetch(shards, spots.into_values().flatten().collect(), Field::ALL)?;
    Ok(found
        .records
        .into_iter()
        .map(|(_, record)| record)
        .collect())
}

impl Lookup for Shards {
    type Place = Spot;

    /// Nothing says when a key became crowded. Up to twice the limit, it may just have.
    fn holders(&self, keys: &[Key]) -> Result<Vec<Holders<Spot>>, Problem> {
        let most = 2 * MAX_RECORDS_PER_KEY;
        let hashes: Vec<_> = keys.iter().map(|(kind, id)| hash_of(*kind, id)).collect();
        let spots = spots(self, &hashes, &format!("LIMIT {} BY key_hash", most + 1))?;
        let holders = |hash| {
            let places = Vec::from_iter(spots.get(hash).into_iter().flatten().copied());
            Holders {
                is_crowded: places.len() > MAX_RECORDS_PER_KEY,
                places: if places.len() > most {
                    Vec::new()
                } else {
                    places
                },
            }
        };
        Ok(hashes.iter().map(holders).collect())
    }

    fn records(&self, places: Vec<Spot>) -> Result<Vec<(Spot, Record)>, Problem> {
        Ok(fetch(self, places, &JOINED_FIELDS)?.records)
    }
}

/// By the hash of a key.
type Spots = FxHashMap<u64, FxHashSet<Spot>>;

fn spots(shards: &Shards, hashes: &[u64], rest: &str) -> Result<Spots, Problem> {
    let mut spots = Spots::default();
    for hashes in hashes.chunks(AT_ONCE) {
        let query = |shard| {
            let own: Vec<_> = hashes
                .iter()
                .filter(|&&hash| shards.may_have(shard, hash))
                .collect();
            let keys = shards.table(Table::Keys);
            // A key that was written twice must count once against a limit.
            let sql = format!(
                "SELECT DISTINCT key_hash, toUInt32(shard), start_s, id_hash FROM {keys} WHERE key_hash IN {} {rest}",
                sql::set("UInt64", &own)
            );
            (!own.is_empty()).then_some((shard, sql))
        };
        shards.select_each((0..shards.count()).filter_map(query), |row, _| {
            let (key, shard) = (row.u64()?, row.u32()? as usize);
            let spot = Spot::read(row, shard)?;
            // It may lie on a shard that was added a moment ago.
            spots
                .entry(key)
                .or_default()
                .extend((shard < shards.count()).then_some(spot));
            Ok(())
        })?;
    }
    Ok(spots)
}

/// Picks among versions by itself, since `FINAL` would read every column of the rows around.
fn fetch(shards: &Shards, mut spots: Vec<Spot>, fields: &[Field]) -> Result<Found, Problem> {
    spots.sort_unstable();
    spots.dedup();
    let query = |spots: &[Spot]| {
        let seconds = sql::set(
            "UInt32",
            spots
                .chunk_by(|a, b| a.start_s == b.start_s)
                .map(|same| same[0].start_s),
        );
        let hashes = sql::set("UInt64", spots.iter().map(|spot| spot.id_hash));
        let (columns, records) = (sql::columns(fields), shards.table(Table::Records));
        let rest =
            format!("FROM {records} PREWHERE id_hash IN {hashes} WHERE start_s IN {seconds}");
        (
            spots[0].shard,
            format!("SELECT start_s, id_hash, version, is_void, {columns} {rest}"),
        )
    };
    let queries = spots
        .chunk_by(|a, b| a.shard == b.shard)
        .flat_map(|spots| spots.chunks(AT_ONCE))
        .map(query);
    let mut rows = shards.select_each(queries, |row, shard| {
        Ok((
            Spot::read(row, shard)?,
            row.u64()?,
            row.u8()? > 0,
            row::read(row, fields)?,
        ))
    })?;
    rows.sort_unstable_by_key(|(spot, version, ..)| (*spot, !version));
    rows.dedup_by_key(|(spot, ..)| *spot);
    rows.retain(|(_, _, is_void, _)| !is_void);
    spots.retain(|spot| rows.binary_search_by_key(spot, |(spot, ..)| *spot).is_err());
    rows.sort_by_key(|(_, version, ..)| *version);
    let (mut winners, mut found) = (
        BTreeMap::new(),
        Found {
            empty: spots,
            ..Found::default()
        },
    );
    for (spot, _, _, record) in rows {
        found.beaten.extend(
            winners
                .insert(spot.id_hash, (spot, record))
                .map(|(spot, _)| spot),
        );
    }
    found.records.extend(winners.into_values());
    Ok(found)
}
