//! Writes the table `joined`. Its rows follow from the records alone, so any process may write them
//! at any time, and again: whoever read the records last has the highest version.

use firstink_analysis::start_ms;
use firstink_net::unix_ms;

use super::batch::Batch;
use super::joined_row::{JoinedRow, JoinedWriter};
use super::lookup::by_ids;
use super::row;
use super::shards::Shards;
use super::tables::Table;
use crate::error::Problem;
use crate::joiner::{JOINED_FIELDS, Neighbourhood};

/// The requests around this many records are held in memory at one time.
pub const AT_ONCE: usize = 20_000;

/// Joins the records of some batches, and strikes those off.
pub fn finish(shards: &Shards, batches: &[Batch]) -> Result<(), Problem> {
    let mut id_hashes = Vec::new();
    for batch in batches {
        id_hashes.extend(batch.open_id_hashes(shards)?);
    }
    for part in id_hashes.chunks(AT_ONCE) {
        join(shards, part)?;
    }
    Batch::strike_off(shards, batches)
}

fn join(shards: &Shards, id_hashes: &[u64]) -> Result<(), Problem> {
    let writer = JoinedWriter::new(now_us(shards)?);
    let found = by_ids(shards, id_hashes, &JOINED_FIELDS)?;
    let Some(neighbourhood) = Neighbourhood::find(shards, found.records, &[])? else {
        let mut parts = id_hashes.chunks(id_hashes.len().div_ceil(4));
        return parts.try_for_each(|part| join(shards, part));
    };
    // Here a row's serial is its index among these.
    let mut origins = Vec::new();
    let blocks = neighbourhood.rows(|spot, record| {
        origins.push((spot, start_ms(record)));
        Some(origins.len() as u64 - 1)
    });
    let mut rows = Vec::new();
    for cells in blocks.iter().flat_map(|block| block.rows()) {
        let (spot, start_ms) = origins[cells.serial() as usize];
        rows.push((
            spot,
            writer.write(spot, Some(JoinedRow { cells, start_ms })),
        ));
    }
    for &spot in found.beaten.iter().chain(&found.empty) {
        rows.push((spot, writer.write(spot, None)));
    }
    row::insert(shards, Table::Joined, rows)?;
    let void = |spot| (spot, row::of_record(spot, u64::MAX, None));
    row::insert(shards, Table::Records, found.beaten.into_iter().map(void))
}

/// Our own time, held close to the first shard's. That has only seconds, but is the same for all processes.
fn now_us(shards: &Shards) -> Result<u64, Problem> {
    let seconds = shards.select_each([(0, "SELECT toUInt32(now())".into())], |row, _| row.u32())?;
    let least = u64::from(*seconds.first().ok_or(Problem::Garbled)?) * 1_000_000;
    Ok(((unix_ms().unwrap_or(0.0) * 1000.0) as u64).clamp(least, least + 2_000_000))
}
