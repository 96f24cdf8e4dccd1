//! Finds records by their ids and keys, through the table `keys`.

use std::collections::BTreeMap;

use firstink_analysis::JOIN_KEYS;
use firstink_core::{Field, Record};
use rustc_hash::{FxHashMap, FxHashSet};

use super::row::{self, Spot, hash};
use super::shards::Shards;
use super::sql;
use crate::Problem;
use crate::circle::{Circle, Key};
use crate::engine::{MAX_RELATED, MAX_WITH_ONE_ID};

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

/// These records, and all that they could be joined with.
pub fn circle(
    shards: &Shards,
    records: Vec<(Spot, Record)>,
    fields: &[Field],
) -> Result<Circle<Spot>, Problem> {
    let mut known = records.iter().map(|(spot, _)| spot.id_hash).collect();
    Circle::around(records, |keys, records| {
        let hashes: Vec<_> = keys.iter().map(|(_, key)| hash(key)).collect();
        let mut spots = spots(
            shards,
            &hashes,
            &format!("LIMIT {} BY key_hash", MAX_WITH_ONE_ID + 1),
        )?;
        let crowded: FxHashSet<_> = spots
            .extract_if(|_, spots| spots.len() > MAX_WITH_ONE_ID)
            .map(|(key, _)| key)
            .collect();
        records.extend(fetch_new(shards, spots, &mut known, fields)?);
        let is_crowded = |(key, hash): (Key, u64)| crowded.contains(&hash).then_some(key);
        Ok(keys
            .into_iter()
            .zip(hashes)
            .filter_map(is_crowded)
            .collect())
    })
}

pub fn related(shards: &Shards, ids: &[&str]) -> Result<Vec<Record>, Problem> {
    let mut waiting: Vec<_> = ids.iter().map(|id| hash(id)).collect();
    let (mut asked, mut known, mut all) = (
        FxHashSet::from_iter(waiting.clone()),
        FxHashSet::default(),
        Vec::new(),
    );
    while !waiting.is_empty() && all.len() < MAX_RELATED * ids.len() {
        let spots = spots(
            shards,
            &waiting,
            &format!("LIMIT {MAX_WITH_ONE_ID} BY key_hash"),
        )?;
        let found = fetch_new(shards, spots, &mut known, Field::ALL)?;
        let keys = found
            .iter()
            .flat_map(|(_, record)| JOIN_KEYS.iter().filter_map(|&field| record.text(field)));
        waiting = keys.map(hash).filter(|&key| asked.insert(key)).collect();
        all.extend(found.into_iter().map(|(_, record)| record));
    }
    Ok(all)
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
            let (columns, keys) = (
                "key_hash, toUInt32(shard), start_s, id_hash",
                shards.table("keys"),
            );
            let sql = format!(
                "SELECT {columns} FROM {keys} WHERE key_hash IN {} {rest}",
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

fn fetch_new(
    shards: &Shards,
    spots: Spots,
    known: &mut FxHashSet<u64>,
    fields: &[Field],
) -> Result<Vec<(Spot, Record)>, Problem> {
    let new: Vec<_> = spots
        .into_values()
        .flatten()
        .filter(|spot| !known.contains(&spot.id_hash))
        .collect();
    known.extend(new.iter().map(|spot| spot.id_hash));
    Ok(fetch(shards, new, fields)?.records)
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
        let (columns, records) = (sql::columns(fields), shards.table("records"));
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
