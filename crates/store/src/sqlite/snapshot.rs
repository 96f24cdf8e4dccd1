//! The joined rows at one moment: the stored blocks, and in memory whatever has changed since they were written.

use std::num::NonZero;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;

use firstink_analysis::table::{Block, Blocks, Bounds, Column, Limits, Values};
use firstink_analysis::{QueryError, Vantage};
use rusqlite::Connection;
use tokio_util::sync::CancellationToken;

use super::blocks::{self, BlockId};
use super::changes::{Changes, JoinStep, Position, Run};
use super::database::{Database, MAX_UNWRITTEN};
use super::encoding::decode;
use super::joining::Joiner;
use super::schema;
use crate::error::ErrorKind;

/// One connection reads for all threads, so more would only wait for it.
const MAX_THREADS: usize = 4;

pub struct Snapshot {
    connection: Mutex<Connection>,
    /// Each stored block with how many rows it has. Those of `changes` are numbered after them.
    stored: Vec<(BlockId, usize)>,
    changes: Changes,
    limits: Limits,
    cancel: CancellationToken,
}

/// Where a block lies.
enum Located<'a> {
    Stored(BlockId, usize),
    InMemory(&'a Block),
}

impl Snapshot {
    pub fn take(
        db: &Database,
        joiner: &Joiner,
        limits: Limits,
        cancel: CancellationToken,
    ) -> Result<Self, ErrorKind> {
        let mut connection = db.snapshot()?;
        let last = Position::read(&connection)?.last;
        let mut step = None;
        if schema::backlog(&connection)? <= MAX_UNWRITTEN {
            step = unwritten(&connection)?;
        }
        let step = loop {
            // A step may leave out the records after `last`, since they arrived after the query began.
            if let Some(step) = step.filter(|step| step.reaches(last)) {
                break step;
            }
            drop(connection);
            joiner.catch_up(db, &cancel)?;
            connection = db.snapshot()?;
            step = unwritten(&connection)?;
        };
        Ok(Self {
            stored: blocks::list(&connection)?,
            connection: Mutex::new(connection),
            changes: step.join(),
            limits,
            cancel,
        })
    }

    fn locate(&self, block: usize) -> Result<Located<'_>, QueryError> {
        if self.cancel.is_cancelled() {
            return Err(QueryError::Cancelled);
        }
        Ok(match self.stored.get(block) {
            Some(&(id, row_count)) => Located::Stored(id, row_count),
            None => Located::InMemory(&self.changes.rows[block - self.stored.len()]),
        })
    }

    fn connection(&self) -> MutexGuard<'_, Connection> {
        self.connection
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }

    fn has_outdated_rows(&self, id: BlockId) -> bool {
        let serials = id.serials();
        let outdated = &self.changes.outdated;
        let first = outdated.partition_point(|&serial| serial < serials.start);
        outdated.get(first).is_some_and(|it| serials.contains(it))
    }
}

fn unwritten(connection: &Connection) -> Result<Option<JoinStep>, ErrorKind> {
    let position = Position::read(connection)?;
    JoinStep::read(
        connection,
        position,
        Run::starting_at(position),
        MAX_UNWRITTEN,
    )
}

impl Blocks for Snapshot {
    fn limits(&self) -> Limits {
        self.limits
    }

    fn block_count(&self) -> usize {
        self.stored.len() + self.changes.rows.len()
    }

    fn rows(&self, block: usize) -> Result<Vec<u32>, QueryError> {
        let row_count = match self.locate(block)? {
            Located::Stored(id, _) if self.has_outdated_rows(id) => {
                let serials = self
                    .read(block, &Column::SERIAL)?
                    .ok_or(ErrorKind::DamagedBlock)?;
                let rows = (0..).zip(serials.numbers());
                return Ok(rows
                    .filter(|(_, it)| !self.changes.outdates(**it as u64))
                    .map(|(row, _)| row)
                    .collect());
            }
            Located::Stored(_, row_count) => row_count,
            Located::InMemory(block) => block.row_count(),
        };
        Ok((0..row_count as u32).collect())
    }

    fn read(&self, block: usize, column: &Column) -> Result<Option<Arc<Values>>, QueryError> {
        let (id, row_count) = match self.locate(block)? {
            Located::Stored(id, row_count) => (id, row_count),
            Located::InMemory(block) => return Ok(block.column(column).cloned()),
        };
        let name = column.to_string();
        let Some(bytes) = blocks::column_bytes(&self.connection(), id, &name)? else {
            return Ok(None);
        };
        let values = decode(&bytes, row_count).ok_or(ErrorKind::DamagedBlock)?;
        Ok(Some(Arc::new(values)))
    }

    fn bounds(&self, block: usize, column: &Column) -> Result<Bounds, QueryError> {
        Ok(match self.locate(block)? {
            Located::Stored(id, _) => blocks::bounds(&self.connection(), id, &column.to_string())?,
            Located::InMemory(block) => {
                block.column(column).map_or(Bounds::EMPTY, |it| it.bounds())
            }
        })
    }

    fn vantage(&self, block: usize) -> Option<Vantage> {
        self.stored.get(block).map(|(id, _)| id.vantage())
    }

    fn on_each_thread(&self, work: &(dyn Fn() + Sync)) {
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        let extra_threads = cores
            .min(MAX_THREADS)
            .min(self.stored.len())
            .saturating_sub(1);
        thread::scope(|scope| {
            for _ in 0..extra_threads {
                scope.spawn(work);
            }
            work();
        });
    }
}
