//! Writes the table `joined`. Its rows follow from the records alone, so any process may write them
//! at any time, and again: whoever read the records last has the highest version.

use firstink_analysis::start_ms;

use super::batch::Batch;
use super::clock::shared_us;
use super::joined_row::{JoinedRow, JoinedWriter};
use super::lookup::by_ids;
use super::row;
use super::shards::Shards;
use super::tables::Table;
use crate::error::ErrorKind;
use crate::joiner::{JOINED_FIELDS, Neighbourhood};

/// The requests around this many records are held in memory at one time.
pub const MAX_RECORDS_PER_JOIN: usize = 20_000;

/// Joins the records of some batches, and marks the batches as done.
pub fn finish(shards: &Shards, batches: &[Batch]) -> Result<(), ErrorKind> {
    let mut id_hashes = Vec::new();
    for batch in batches {
        id_hashes.extend(batch.open_id_hashes(shards)?);
    }
    for part in id_hashes.chunks(MAX_RECORDS_PER_JOIN) {
        join(shards, part)?;
    }
    Batch::mark_done(shards, batches)
}

fn join(shards: &Shards, id_hashes: &[u64]) -> Result<(), ErrorKind> {
    let writer = JoinedWriter::new(shared_us(shards)?);
    let found = by_ids(shards, id_hashes, &JOINED_FIELDS)?;
    let Some(neighbourhood) = Neighbourhood::find(shards, found.records, &[])? else {
        // These records have too many relatives to hold at once, so they are joined in quarters.
        for part in id_hashes.chunks(id_hashes.len().div_ceil(4)) {
            join(shards, part)?;
        }
        return Ok(());
    };
    // Here a row's serial is its index among these.
    let mut origins = Vec::new();
    let blocks = neighbourhood.rows(|location, record| {
        origins.push((location, start_ms(record)));
        Some(origins.len() as u64 - 1)
    });
    let mut rows = Vec::new();
    for cells in blocks.iter().flat_map(|block| block.rows()) {
        let (location, start_ms) = origins[cells.serial() as usize];
        rows.push((
            location,
            writer.write(location, Some(JoinedRow { cells, start_ms })),
        ));
    }
    for &location in found.superseded.iter().chain(&found.empty) {
        rows.push((location, writer.write(location, None)));
    }
    row::insert(shards, Table::Joined, rows)?;
    let void = |location| (location, row::of_record(location, u64::MAX, None));
    row::insert(
        shards,
        Table::Records,
        found.superseded.into_iter().map(void),
    )
}
