//! Writes the changed rows into their blocks, a step at a time. A step that is cut short is done again.

use std::collections::BTreeMap;
use std::sync::{Mutex, TryLockError};
use std::thread::sleep;
use std::time::{Duration, Instant};

use firstink_analysis::table::{Block, BlockBuilder, Column};
use firstink_analysis::{QueryError, Vantage};
use firstink_core::Field;
use rusqlite::Connection;
use tokio_util::sync::CancellationToken;

use super::blocks::{self, BlockId, EncodedBlock};
use super::changes::{Changes, JoinStep, Position, Run};
use super::database::{Database, MAX_UNWRITTEN};
use super::schema;
use crate::engine::Progress;
use crate::error::ErrorKind;

/// Each write replaces whole blocks. So it waits for this many records, or this long after the last one.
const WORTHWHILE_RECORDS: usize = 1_000;
const WORTHWHILE_AFTER: Duration = Duration::from_secs(60);

/// At most this many blocks are held in memory, or written while inserts wait.
const MAX_BLOCKS_PER_WRITE: usize = 4;

/// How often a waiting thread checks whether the joining thread has come far enough for it.
const POLL_INTERVAL: Duration = Duration::from_millis(10);

pub struct Joiner {
    /// One thread of this process joins at a time. Other processes are noticed by the version.
    state: Mutex<State>,
    progress: Progress,
}

#[derive(Default)]
struct State {
    /// The current run, with the version that it has left behind.
    run: Option<(Run, i64)>,
    written_at: Option<Instant>,
}

impl Joiner {
    pub fn new(progress: Progress) -> Self {
        Self {
            state: Mutex::default(),
            progress,
        }
    }

    pub fn is_worthwhile(&self, db: &Database) -> Result<bool, ErrorKind> {
        let has_just_written = match self.state.try_lock() {
            Ok(state) => state
                .written_at
                .is_some_and(|at| at.elapsed() < WORTHWHILE_AFTER),
            // Another thread is joining right now.
            Err(_) => true,
        };
        let min_records = if has_just_written {
            WORTHWHILE_RECORDS
        } else {
            1
        };
        Ok(schema::backlog(&db.connect()?)? >= min_records)
    }

    /// Returns once the rows are written for all records that have come or gone before this call.
    pub fn catch_up(&self, db: &Database, cancel: &CancellationToken) -> Result<(), ErrorKind> {
        let mut connection = db.connect()?;
        let start = Position::read(&connection)?;
        let mut retired = retired_seqs(&connection)?;
        loop {
            if cancel.is_cancelled() {
                return Err(QueryError::Cancelled.into());
            }
            let joined = Position::read(&connection)?.joined;
            let all = (start.last - start.joined).max(0);
            (self.progress)(
                "joining records",
                (joined - start.joined).min(all) as usize,
                all as usize,
            );
            while let Some(&seq) = retired.last()
                && !is_retired(&connection, seq)?
            {
                retired.pop();
            }
            if joined >= start.last && retired.is_empty() {
                return Ok(());
            }
            match self.state.try_lock() {
                Ok(mut state) => step(db, &mut connection, &mut state)?,
                Err(TryLockError::WouldBlock) => sleep(POLL_INTERVAL),
                Err(TryLockError::Poisoned(_)) => self.state.clear_poison(),
            }
        }
    }
}

fn retired_seqs(connection: &Connection) -> Result<Vec<i64>, ErrorKind> {
    let mut statement = connection.prepare("SELECT seq FROM retired")?;
    let seqs = statement.query_map([], |row| row.get(0))?;
    Ok(seqs.collect::<Result<_, _>>()?)
}

fn is_retired(connection: &Connection, seq: i64) -> Result<bool, ErrorKind> {
    let mut statement = connection.prepare_cached("SELECT 1 FROM retired WHERE seq = ?")?;
    Ok(statement.exists([seq])?)
}

/// Reads and joins on a connection of its own, so the writer is held up only to store the result.
fn step(db: &Database, connection: &mut Connection, state: &mut State) -> Result<(), ErrorKind> {
    let snapshot = connection.transaction()?;
    let position = Position::read(&snapshot)?;
    let run = match state.run.take() {
        Some((run, version)) if version == position.version && position.joined < run.horizon => run,
        _ => Run::starting_at(position),
    };
    let mut limit = MAX_UNWRITTEN;
    let step = loop {
        match JoinStep::read(&snapshot, position, run, limit)? {
            Some(step) => break step,
            None => limit = (limit / 4).max(1),
        }
    };
    drop(snapshot);
    if let Some(version) = write(db, connection, &step.join(), position.version)? {
        state.run = Some((run, version));
        state.written_at = Some(Instant::now());
    }
    Ok(())
}

/// Returns the new version. `None` if another process has written rows since `version`.
fn write(
    db: &Database,
    connection: &Connection,
    changes: &Changes,
    mut version: i64,
) -> Result<Option<i64>, ErrorKind> {
    let affected: Vec<_> = affected_blocks(changes).into_iter().collect();
    let mut parts = affected.chunks(MAX_BLOCKS_PER_WRITE).peekable();
    loop {
        let mut encoded = Vec::new();
        for (id, new_rows) in parts.next().unwrap_or_default() {
            let stored = blocks::load(connection, *id)?;
            let block = updated(&stored, changes, new_rows);
            encoded.extend(block.map(|block| EncodedBlock::new(*id, &block)));
        }
        let is_last = parts.peek().is_none();
        let is_written = db.write(|writer| {
            let raise = "UPDATE progress SET version = version + 1 WHERE version = ?";
            if writer.execute(raise, [version])? == 0 {
                return Ok(false);
            }
            for block in &encoded {
                block.write(writer)?;
            }
            if is_last {
                note_as_done(writer, changes)?;
            }
            Ok(true)
        })?;
        if !is_written {
            return Ok(None);
        }
        version += 1;
        if is_last {
            return Ok(Some(version));
        }
    }
}

fn note_as_done(writer: &Connection, changes: &Changes) -> Result<(), ErrorKind> {
    writer.execute("UPDATE progress SET joined = ?", [changes.joined])?;
    let mut delete = writer.prepare_cached("DELETE FROM retired WHERE seq = ?")?;
    for seq in &changes.retired {
        delete.execute([seq])?;
    }
    Ok(())
}

/// For each block of `changes.rows`, the indexes of those rows that go into one stored block.
type NewRows = Vec<Vec<u32>>;

fn affected_blocks(changes: &Changes) -> BTreeMap<BlockId, NewRows> {
    let no_rows = || vec![Vec::new(); changes.rows.len()];
    let mut affected = BTreeMap::new();
    for &seq in &changes.retired {
        for vantage in Vantage::ALL {
            affected
                .entry(BlockId::of(seq as u64, vantage))
                .or_insert_with(no_rows);
        }
    }
    for (number, block) in changes.rows.iter().enumerate() {
        for (index, row) in (0..).zip(block.rows()) {
            let vantage = row
                .str(&Column::Field(Field::Vantage))
                .and_then(Vantage::named);
            let id = BlockId::of(row.serial(), vantage.unwrap_or(Vantage::Browser));
            let new_rows = affected.entry(id).or_insert_with(no_rows);
            new_rows[number].push(index);
        }
    }
    affected
}

/// `None` if the block stays as it is.
fn updated(stored: &Block, changes: &Changes, new_rows: &NewRows) -> Option<Block> {
    let kept: Vec<_> = (0..)
        .zip(stored.rows())
        .filter(|(_, row)| !changes.outdates(row.serial()))
        .map(|(index, _)| index)
        .collect();
    let mut builder = BlockBuilder::default();
    builder.append(stored, &kept);
    for (block, rows) in changes.rows.iter().zip(new_rows) {
        builder.append(block, rows);
    }
    let is_unchanged = kept.len() == stored.row_count() && builder.row_count() == kept.len();
    (!is_unchanged).then(|| builder.finish())
}
