//! Keeps the rollups in step with the records, and reads them.
//!
//! Rollups count the requests that the records made up to the `seq` in `progress`. A later record may
//! join an earlier request, and a deleted one waits in `retired`. For both, the requests around them
//! are taken out as they were and put in as they are. A report does the same for what is still pending,
//! so it is right however far behind the rollups are.

mod parts;
mod pending;
mod tally;

use firstink_analysis::rollup::{Coverage, HOUR_MS};
use firstink_analysis::{Reporter, Request};
use pending::Pending;
use rusqlite::{Connection, OptionalExtension, TransactionBehavior};
use rustc_hash::FxHashMap;
use tally::Tally;

use super::Sqlite;
use crate::Problem;
use crate::engine::Bulk;

/// A tally is written once it has this many counts.
const MAX_COUNTS: usize = 3_000_000;

/// Brings the rollups up to date, which also clears away deleted records.
pub fn update(db: &Sqlite, bulk: &Bulk) -> Result<(), Problem> {
    let mut goal = None;
    loop {
        // The work is done beside the writer, which is held up only to store the result.
        let (pending, tally) = db.read(|connection| {
            let (mut pending, mut tally) = (Pending::of(connection)?, Tally::default());
            let (first, last) = *goal.get_or_insert((pending.rolled, pending.last));
            while tally.len() < MAX_COUNTS
                && pending.step(connection, |request, count| tally.add(request, count))?
            {
                bulk.tell((pending.rolled - first) as usize, (last - first) as usize);
            }
            Ok((pending, tally))
        })?;
        let is_stored = !pending.has_moved()
            || db.write(|connection| {
                let transaction =
                    connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
                let is_first = pending.settle(&transaction)?;
                if is_first {
                    tally.store(&transaction)?;
                    transaction.commit()?;
                }
                Ok(is_first)
            })?;
        if is_stored && goal.is_some_and(|(_, last)| pending.rolled >= last.min(pending.last)) {
            return Ok(());
        }
    }
}

/// Counts all requests but those of the edges.
pub fn read(
    connection: &Connection,
    coverage: &Coverage,
    reporter: &mut Reporter,
    bulk: &Bulk,
) -> Result<(), Problem> {
    let mut labels = connection.prepare("SELECT labels FROM kinds WHERE id = ?")?;
    let (mut slots, mut slots_start) = (FxHashMap::default(), None);
    for spans in &coverage.spans {
        parts::each(connection, coverage, spans, |start, series, runs| {
            let start_ms =
                (spans.hours > 0 && reporter.tells_times_apart()).then_some(start as f64 * HOUR_MS);
            if std::mem::replace(&mut slots_start, start_ms) != start_ms {
                slots.clear();
            }
            for run in runs {
                let slot = match slots.get(&run.kind) {
                    Some(slot) => *slot,
                    None => {
                        // A kind is dropped with its last request, and its counts then add up to nothing.
                        let kind: Option<String> =
                            labels.query_row([run.kind], |row| row.get(0)).optional()?;
                        *slots
                            .entry(run.kind)
                            .or_insert(kind.and_then(|kind| reporter.slot_of_kind(&kind, start_ms)))
                    }
                };
                slot.into_iter()
                    .for_each(|slot| reporter.add_bins(slot, series, run.bins()));
            }
            Ok(())
        })?;
    }
    let is_at_an_edge = |request: &Request| {
        coverage
            .edges
            .iter()
            .any(|edge| request.start_ms().is_some_and(|ms| edge.contains(&ms)))
    };
    let mut pending = Pending::of(connection)?;
    let first = pending.rolled;
    while pending.step(connection, |request, count| {
        if !is_at_an_edge(request) {
            reporter.add(request, count)
        }
    })? {
        bulk.tell(
            (pending.rolled - first) as usize,
            (pending.last - first) as usize,
        );
    }
    Ok(())
}
