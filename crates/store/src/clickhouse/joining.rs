//! Writes the table `joined`. Its rows follow from the records alone, so any process may write them
//! at any time, and again: whoever read the records last has the highest version.

use firstink_analysis::{Flat, start_ms};
use firstink_core::Field;
use firstink_net::unix_ms;
use rustc_hash::FxHashMap;

use super::batch::Batch;
use super::lookup::{Found, by_ids, circle};
use super::row::{self, Joined, hash};
use super::schema::Table;
use super::shards::Shards;
use crate::Problem;
use crate::engine::{Bulk, fields, id_of};

/// The requests around this many records are held in memory at one time.
const AT_ONCE: usize = 20_000;

/// Joins the records of some batches, and strikes those off.
pub fn finish(shards: &Shards, batches: &[Batch], bulk: &Bulk) -> Result<(), Problem> {
    let id_hashes: Vec<_> = batches
        .iter()
        .flat_map(|batch| &batch.id_hashes)
        .copied()
        .collect();
    for (number, part) in id_hashes.chunks(AT_ONCE).enumerate() {
        join(shards, part)?;
        bulk.tell(number * AT_ONCE + part.len(), id_hashes.len());
    }
    Batch::strike_off(shards, batches)
}

fn join(shards: &Shards, id_hashes: &[u64]) -> Result<(), Problem> {
    let (version, fields) = (
        now_us(shards)?,
        fields(|field| ![Field::Rhythm, Field::Spans].contains(&field)),
    );
    let Found {
        records,
        beaten,
        empty,
    } = by_ids(shards, id_hashes, &fields)?;
    let circle = circle(shards, records, &fields)?;
    let spots: FxHashMap<_, _> = circle
        .records
        .iter()
        .map(|(spot, record)| (id_of(record), *spot))
        .collect();
    let mut rows: Vec<_> = beaten
        .iter()
        .chain(&empty)
        .map(|&spot| (spot, row::of_joined(spot, version, None)))
        .collect();
    for request in circle.join(|_| true) {
        let request_hash = hash(id_of(&request.records()[0]));
        let earliest_ms = request
            .records()
            .iter()
            .filter_map(start_ms)
            .reduce(f64::min);
        for (flat, record) in Flat::all(&request).zip(request.records()) {
            let spot = spots[id_of(record)];
            let joined = Joined {
                flat,
                start_ms: start_ms(record),
                earliest_ms,
                request_hash,
            };
            rows.push((spot, row::of_joined(spot, version, Some(&joined))));
        }
    }
    row::insert(shards, Table::Joined, rows)?;
    row::insert(
        shards,
        Table::Records,
        beaten
            .into_iter()
            .map(|spot| (spot, row::of_record(spot, u64::MAX, None))),
    )
}

/// Our own time, held close to the first shard's. That has only seconds, but is the same for all processes.
fn now_us(shards: &Shards) -> Result<u64, Problem> {
    let seconds = shards.select_each([(0, "SELECT toUInt32(now())".into())], |row, _| row.u32())?;
    let least = u64::from(*seconds.first().ok_or(Problem::Garbled)?) * 1_000_000;
    Ok(((unix_ms().unwrap_or(0.0) * 1000.0) as u64).clamp(least, least + 2_000_000))
}
