//! Keeps records in SQLite, one column for each field.

mod analyse;
mod read;
mod related;
mod rollup;
mod row;
mod schema;
mod sweep;
mod upkeep;

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use firstink_core::{Field, Outcome, Record};
use rusqlite::{Connection, OpenFlags, TransactionBehavior};

/// What went wrong, and with which file.
#[derive(Debug, thiserror::Error)]
#[error("{path}: {problem}")]
pub struct Error {
    path: PathBuf,
    problem: Problem,
}

#[derive(Debug, thiserror::Error)]
enum Problem {
    #[error("there is no such database; `firstink serve`, `demo` and `import` create one")]
    Absent,
    #[error("this is not a firstink database, and was left as it is")]
    Foreign,
    #[error("a newer firstink wrote this database (schema {0}; this one reads {max}); it was left as it is", max = schema::VERSION)]
    Newer(u32),
    #[error("row {0} is damaged: {1}")]
    Damaged(i64, String),
    #[error("a rollup is damaged; `report --exact` does without them")]
    DamagedRollup,
    #[error("a file with this name is there already; a backup replaces none")]
    Taken,
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Sqlite(#[from] rusqlite::Error),
}

/// Up to this many records, an analysis holds them all in memory.
const FEW: usize = 100_000;

/// A database of records. Reading does not hold up writing, and other processes may use it too.
pub struct Store {
    path: PathBuf,
    writer: Mutex<Connection>,
    few: usize,
    progress: Box<dyn Fn(usize, usize) + Send + Sync>,
}

impl Store {
    /// Opens a database, and creates it if it is not there.
    pub fn create(path: &Path) -> Result<Self, Error> {
        Self::with(path, || {
            let mut connection = connect(path, OpenFlags::SQLITE_OPEN_CREATE)?;
            schema::prepare(&mut connection)?;
            Ok(connection)
        })
    }

    /// Opens a database that must exist.
    pub fn open(path: &Path) -> Result<Self, Error> {
        Self::with(path, || {
            let mut connection = existing(path)?;
            schema::upgrade(&mut connection)?;
            Ok(connection)
        })
    }

    /// Long work tells `progress` how many records it has dealt with, and of how many.
    #[must_use]
    pub fn with_progress(self, progress: impl Fn(usize, usize) + Send + Sync + 'static) -> Self {
        Self { progress: Box::new(progress), ..self }
    }

    /// Treats more than this many records as it does a large number, so that a test can do with few.
    #[must_use]
    pub fn with_few(self, few: usize) -> Self {
        Self { few, ..self }
    }

    fn with(path: &Path, open: impl FnOnce() -> Result<Connection, Problem>) -> Result<Self, Error> {
        let writer = Mutex::new(open().map_err(|problem| Error { path: path.into(), problem })?);
        Ok(Self { path: path.into(), writer, few: FEW, progress: Box::new(|_, _| {}) })
    }

    /// Stores records, all or none, and says of each whether it was new. They are on disk by then.
    ///
    /// The first record with an id wins, except that an `abandoned` one yields to its final record.
    pub fn insert<'a>(&self, records: impl IntoIterator<Item = &'a Record>) -> Result<Vec<bool>, Error> {
        self.write(|connection| {
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let mut statement = transaction.prepare_cached(&schema::INSERT)?;
            let mut insert = |record| row::write(&mut statement, record);
            let makes_room = |record: &Record| {
                let sql = "DELETE FROM records WHERE id = ? AND outcome = 'abandoned' AND vantage IS ?";
                let key = [Field::Id, Field::Vantage].map(|field| record.text(field));
                Ok::<_, Problem>(
                    record.outcome() != Some(Outcome::Abandoned) && transaction.prepare_cached(sql)?.execute(key)? > 0,
                )
            };
            let is_new = |record| Ok(insert(record)? || (makes_room(record)? && insert(record)?));
            let are_new = records.into_iter().map(is_new).collect::<Result<_, Problem>>()?;
            drop(statement);
            transaction.commit()?;
            Ok(are_new)
        })
    }

    fn write<T>(&self, work: impl FnOnce(&mut Connection) -> Result<T, Problem>) -> Result<T, Error> {
        work(&mut self.writer.lock().unwrap_or_else(PoisonError::into_inner)).map_err(|problem| self.error(problem))
    }

    /// All of the work sees the database as it was at one moment.
    fn read<T>(&self, work: impl FnOnce(&Connection) -> Result<T, Problem>) -> Result<T, Error> {
        let read = || work(&*existing(&self.path)?.transaction()?);
        read().map_err(|problem| self.error(problem))
    }

    fn tell(&self, done: usize, all: usize) {
        (self.progress)(done, all.max(done));
    }

    fn error(&self, problem: Problem) -> Error {
        Error { path: self.path.clone(), problem }
    }
}

fn existing(path: &Path) -> Result<Connection, Problem> {
    if !path.exists() {
        return Err(Problem::Absent);
    }
    let connection = connect(path, OpenFlags::empty())?;
    schema::version(&connection)?.ok_or(Problem::Foreign)?;
    schema::configure(&connection)?;
    Ok(connection)
}

fn connect(path: &Path, flags: OpenFlags) -> Result<Connection, Problem> {
    // Joined to `.`, a name such as `:memory:` or `file:x` is a file like any other.
    let connection = Connection::open_with_flags(
        Path::new(".").join(path),
        flags | OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX,
    )?;
    connection.busy_timeout(Duration::from_secs(5))?;
    Ok(connection)
}
