//! Keeps records in SQLite, one column for each field.

mod read;
mod row;
mod schema;
mod upkeep;

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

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
    #[error("there is no such database; `firstink serve`, `demo` and `import` create one")]
    Absent,
    #[error("this is not a firstink database, and was left as it is")]
    Foreign,
    #[error("a newer firstink wrote this database (schema {0}; this one reads {max}); it was left as it is", max = schema::VERSION)]
    Newer(u32),
    #[error("row {0} is damaged: {1}")]
    Damaged(i64, String),
    #[error("a file with this name is there already; a backup replaces none")]
    Taken,
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Sqlite(#[from] rusqlite::Error),
}

/// A database of records. Reading does not hold up writing, and other processes may use it too.
pub struct Store {
    path: PathBuf,
    writer: Mutex<Connection>,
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
        Self::with(path, || existing(path))
    }

    fn with(path: &Path, open: impl FnOnce() -> Result<Connection, Problem>) -> Result<Self, Error> {
        let writer = Mutex::new(open().map_err(|problem| Error { path: path.into(), problem })?);
        Ok(Self { path: path.into(), writer })
    }

    /// Stores records, all or none, and says of each whether it was new. They are on disk by then.
    ///
    /// The first record with an id wins, except that an `abandoned` one yields to its final record.
    pub fn insert<'a>(&self, records: impl IntoIterator<Item = &'a Record>) -> Result<Vec<bool>, Error> {
        self.write(|connection| {
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let mut statement = transaction.prepare_cached(&schema::INSERT)?;
            let insert = |record| Ok(statement.execute(params_from_iter(row::write(record)))? > 0);
            let are_new = records.into_iter().map(insert).collect::<Result<_, Problem>>()?;
            drop(statement);
            transaction.commit()?;
            Ok(are_new)
        })
    }

    fn write<T>(&self, work: impl FnOnce(&mut Connection) -> Result<T, Problem>) -> Result<T, Error> {
        work(&mut self.writer.lock().unwrap_or_else(PoisonError::into_inner)).map_err(|problem| self.error(problem))
    }

    fn read<T>(&self, work: impl FnOnce(&Connection) -> Result<T, Problem>) -> Result<T, Error> {
        existing(&self.path).and_then(|connection| work(&connection)).map_err(|problem| self.error(problem))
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
    let connection = Connection::open_with_flags(Path::new(".").join(path), flags | OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    connection.busy_timeout(Duration::from_secs(5))?;
    Ok(connection)
}
