//! Stores new records, and has them joined a little later, many at a time.

use std::sync::{Mutex, MutexGuard, PoisonError};

use firstink_analysis::{Finality, REPLACEMENT_FIELDS, replaces};
use firstink_core::{Field, Record};
use rustc_hash::FxHashMap;

use super::batch::Batch;
use super::clock::own_us;
use super::joining::{MAX_RECORDS_PER_JOIN, finish};
use super::keys;
use super::lookup::by_ids;
use super::row::{self, Location, hash};
use super::shards::Shards;
use super::tables::Table;
use crate::engine::Progress;
use crate::error::ErrorKind;
use crate::record_cells::id_of;

/// With more records than this waiting to be joined, an insert does that first.
const MAX_UNJOINED: usize = 100_000;

#[derive(Default)]
pub struct Ingest {
    inserting: Mutex<()>,
    /// The batches that this process has written and not joined. If it dies, others find them in the table.
    unjoined: Mutex<Vec<Batch>>,
    joining: Mutex<()>,
}

impl Ingest {
    pub fn insert(&self, shards: &Shards, records: &[&Record]) -> Result<Vec<bool>, ErrorKind> {
        let _guard = lock(&self.inserting);
        let unjoined: usize = lock(&self.unjoined).iter().map(|batch| batch.size).sum();
        if unjoined > MAX_UNJOINED {
            self.join_own(shards)?;
        }
        let are_new = are_new(shards, records)?;
        let mut new = Vec::new();
        for (&record, &is_new) in records.iter().zip(&are_new) {
            if is_new {
                new.push((Location::of(record, shards), record));
            }
        }
        if !new.is_empty() {
            let id_hashes: Vec<_> = new.iter().map(|(location, _)| location.id_hash).collect();
            let batch = Batch::announce(shards, &id_hashes)?;
            write(shards, &new)?;
            lock(&self.unjoined).push(batch);
        }
        if are_new.contains(&false) {
            // The process that stored the duplicates first may not have got them to the replicas yet.
            shards.await_copies(Table::Records)?;
        }
        Ok(are_new)
    }

    /// Joins what this process has written, and these batches from the table.
    pub fn join(
        &self,
        shards: &Shards,
        mut open: Vec<Batch>,
        progress: &Progress,
    ) -> Result<(), ErrorKind> {
        let own = self.join_own(shards)?;
        open.retain(|batch| !own.iter().any(|it| it.is_same_as(batch)));
        let all = open.iter().map(|batch| batch.size).sum();
        let mut done = 0;
        let mut rest = &open[..];
        while !rest.is_empty() {
            let (part, others) = rest.split_at(fitting_count(rest));
            // Inserts may need the lock between two parts.
            let _guard = lock(&self.joining);
            finish(shards, part)?;
            done += part.iter().map(|batch| batch.size).sum::<usize>();
            progress("joining records", done, all);
            rest = others;
        }
        Ok(())
    }

    /// Returns the batches that it has joined.
    fn join_own(&self, shards: &Shards) -> Result<Vec<Batch>, ErrorKind> {
        let _guard = lock(&self.joining);
        let own = lock(&self.unjoined).clone();
        finish(shards, &own)?;
        lock(&self.unjoined).drain(..own.len());
        Ok(own)
    }
}

/// How many of the first batches are joined together. The count is at least one.
fn fitting_count(batches: &[Batch]) -> usize {
    let mut size = 0;
    let fitting = batches.iter().take_while(|batch| {
        size += batch.size;
        size <= MAX_RECORDS_PER_JOIN
    });
    fitting.count().max(1)
}

fn are_new(shards: &Shards, records: &[&Record]) -> Result<Vec<bool>, ErrorKind> {
    let id_hashes: Vec<_> = records.iter().map(|record| hash(id_of(record))).collect();
    let stored = by_ids(shards, &id_hashes, REPLACEMENT_FIELDS)?.records;
    let mut known: FxHashMap<_, _> = stored
        .iter()
        .map(|(_, record)| (id_of(record), record))
        .collect();
    let mut are_new = Vec::with_capacity(records.len());
    for &record in records {
        let id = id_of(record);
        let is_new = known.get(id).is_none_or(|first| replaces(record, first));
        if is_new {
            known.insert(id, record);
        }
        are_new.push(is_new);
    }
    Ok(are_new)
}

/// The keys go first: one without its record does no harm, but a record without its keys could not be found.
fn write(shards: &Shards, records: &[(Location, &Record)]) -> Result<(), ErrorKind> {
    let keys_of = |&(location, record): &(Location, &Record)| {
        let hashes = keys::of_record(record).into_iter();
        hashes.map(move |key| (location, key))
    };
    keys::insert(shards, records.iter().flat_map(keys_of))?;
    // Each record gets its own microsecond, so that versions keep the order within a batch.
    let rows = (own_us()..)
        .zip(records)
        .map(|(stored_at_us, &(location, record))| {
            let version = version(stored_at_us, record);
            (location, row::of_record(location, version, Some(record)))
        });
    row::insert(shards, Table::Records, rows)
}

/// Two collectors may both take one id for new. The row with the highest version is kept, so
/// versions put records in the order of [`replaces`]. Each finality has a range of its own. Within its range,
/// the record that was followed for longer wins, or among final records the one that was stored first.
fn version(stored_at_us: u64, record: &Record) -> u64 {
    let followed_us = (record.number(Field::TotalMs).unwrap_or(0.0) * 1000.0) as u64;
    let followed_us = followed_us.min(1 << 59);
    match Finality::of(record) {
        Finality::Abandoned => (2 << 61) + followed_us,
        Finality::Presumed => (3 << 61) + followed_us,
        Finality::Final => (4 << 61) - stored_at_us,
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
