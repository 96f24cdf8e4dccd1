//! Keeps records in SQLite, one column for each field.

mod row;
mod schema;

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use firstink_analysis::{Query, Report, Row};
use firstink_core::Record;
use rusqlite::{Connection, OpenFlags, TransactionBehavior, params_from_iter};

/// What went wrong, and with which file.
#[derive(Debug, thiserror::Error)]
#[error("{path}: {problem}")]
pub struct Error {
    path: PathBuf,
    problem: Problem,
}

#[derive(Debug, thiserror::Error)]
enum Problem {
    #[error("there is no such database; `firstink serve` and `firstink demo` create one")]
    Absent,
    #[error("this is not a firstink database, and was left as it is")]
    Foreign,
    #[error("a newer firstink wrote this database (schema {0}; this one reads {max}); it was left as it is", max = schema::VERSION)]
    Newer(u32),
    #[error("row {0} is damaged: {1}")]
    Damaged(i64, String),
    #[error(transparent)]
    Sqlite(#[from] rusqlite::Error),
}

/// A database of records. Reading does not hold up writing.
pub struct Store {
    path: PathBuf,
    connection: Mutex<Connection>,
}

impl Store {
    /// Opens a database for writing, and creates it if it is not there.
    pub fn create(path: &Path) -> Result<Self, Error> {
        Self::with(path, || {
            let mut connection = connect(path, OpenFlags::SQLITE_OPEN_CREATE)?;
            schema::prepare(&mut connection)?;
            Ok(connection)
        })
    }

    /// Opens a database that must exist.
    pub fn open(path: &Path) -> Result<Self, Error> {
        Self::with(path, || existing(path))
    }

    fn with(path: &Path, open: impl FnOnce() -> Result<Connection, Problem>) -> Result<Self, Error> {
        let connection = Mutex::new(open().map_err(|problem| Error { path: path.into(), problem })?);
        Ok(Self { path: path.into(), connection })
    }

    /// Stores records, all or none, and returns how many were new. They are on disk by then.
    ///
    /// The first record with an id wins, except that an `abandoned` one yields to its final record.
    pub fn insert(&self, records: &[Record]) -> Result<usize, Error> {
        let mut connection = self.connection.lock().unwrap_or_else(PoisonError::into_inner);
        let mut insert = || {
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let mut stored = 0;
            for record in records {
                stored += transaction.prepare_cached(&schema::INSERT)?.execute(params_from_iter(row::write(record)))?;
            }
            transaction.commit()?;
            Ok(stored)
        };
        insert().map_err(|problem| self.error(problem))
    }

    /// Hands over each record from `since_ms` (Unix time) on, oldest first, until `visit` fails.
    pub fn scan<E: From<Error>>(
        &self,
        since_ms: Option<f64>,
        mut visit: impl FnMut(Record) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut scan = || {
            let connection = existing(&self.path)?;
            let mut statement = connection.prepare(&schema::select(since_ms.is_some()))?;
            let mut rows = statement.query(params_from_iter(since_ms))?;
            while let Some(row) = rows.next()? {
                if let Err(error) = visit(row::read(row)?) {
                    return Ok(Err(error));
                }
            }
            Ok(Ok(()))
        };
        scan().map_err(|problem| self.error(problem))?
    }

    /// Runs a report on the records from `since_ms` (Unix time) on.
    pub fn report(&self, query: Query, since_ms: Option<f64>) -> Result<Vec<Row>, Error> {
        let mut report = Report::new(query);
        self.scan(since_ms, |record| {
            report.add(&record);
            Ok::<_, Error>(())
        })?;
        Ok(report.rows())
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
    Ok(connection)
}

fn connect(path: &Path, flags: OpenFlags) -> Result<Connection, Problem> {
    // Joined to `.`, a name such as `:memory:` or `file:x` is a file like any other.
    let connection = Connection::open_with_flags(Path::new(".").join(path), flags | OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    connection.busy_timeout(Duration::from_secs(5))?;
    Ok(connection)
}
