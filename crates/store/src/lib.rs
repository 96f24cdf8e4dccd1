//! Keeps records, one column for each field: in SQLite, or in ClickHouse beyond one machine.

mod analyse;
mod circle;
mod clickhouse;
mod delete;
mod engine;
mod error;
mod sqlite;

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fmt;
use std::path::Path;
use std::time::Duration;

use clickhouse::ClickHouse;
use engine::{Bulk, Engine};
pub use error::Error;
use error::Problem;
use firstink_core::{Field, Record};
use sqlite::Sqlite;

/// A database of records. Reading does not hold up writing, and other processes may use it too.
///
/// It is named by the path of a SQLite file, or by `clickhouse://HOST:PORT/DATABASE`.
pub struct Store {
    engine: Box<dyn Engine>,
    /// Without a password.
    name: String,
    bulk: Bulk,
}

impl Store {
    /// Opens a database, and creates it if it is not there. A ClickHouse that is down is tried again at each use.
    pub fn create(db: impl AsRef<OsStr>) -> Result<Self, Error> {
        Self::at(db.as_ref(), true)
    }

    /// Opens a database that must exist.
    pub fn open(db: impl AsRef<OsStr>) -> Result<Self, Error> {
        Self::at(db.as_ref(), false)
    }

    /// Whether a name is meant as an address, even a faulty one. It may then hold a password.
    pub fn is_address(db: impl AsRef<OsStr>) -> bool {
        let text = db.as_ref().to_string_lossy();
        text.contains("://") || text.starts_with("clickhouse:")
    }

    fn at(db: &OsStr, may_create: bool) -> Result<Self, Error> {
        let text = db.to_string_lossy();
        let (name, engine): (_, Result<Box<dyn Engine>, _>) =
            if Self::is_address(db) || text.is_empty() {
                let address: clickhouse::Address = text
                    .parse()
                    .map_err(|problem| Error::new("the database", problem))?;
                (
                    address.to_string(),
                    ClickHouse::connect(&address, may_create).map(|it| Box::new(it) as _),
                )
            } else {
                (
                    text.into_owned(),
                    Sqlite::open(Path::new(db), may_create).map(|it| Box::new(it) as _),
                )
            };
        Ok(Self {
            engine: engine.map_err(|problem| Error::new(&name, problem))?,
            name,
            bulk: Bulk::default(),
        })
    }

    /// Long work tells `progress` how many records it has dealt with, and of how many.
    #[must_use]
    pub fn with_progress(
        mut self,
        progress: impl Fn(usize, usize) + Send + Sync + 'static,
    ) -> Self {
        self.bulk.progress = Box::new(progress);
        self
    }

    /// Treats more than this many records as it does a large number, so that a test can do with few.
    #[doc(hidden)]
    #[must_use]
    pub fn with_few(mut self, few: usize) -> Self {
        self.bulk.few = few;
        self
    }

    /// Stores records, and says of each whether it was new. After an error they can all be given again.
    ///
    /// Of the records with one id, [`firstink_analysis::replaces`] says which is kept.
    pub fn insert<'a>(
        &self,
        records: impl IntoIterator<Item = &'a Record>,
    ) -> Result<Vec<bool>, Error> {
        self.named(self.engine.insert(&records.into_iter().collect::<Vec<_>>()))
    }

    /// For records that trickle in: how many are enough for one insert, and how long after the last one to wait for them.
    pub fn ideal_insert(&self) -> (usize, Duration) {
        self.engine.ideal_insert()
    }

    /// Does ahead what a report on the new records would have to do. That only makes it quicker.
    pub fn roll_up(&self) -> Result<(), Error> {
        self.named(self.engine.roll_up(&self.bulk))
    }

    /// Hands over each record from `since_ms` (Unix time) on, oldest first, until `visit` fails.
    pub fn scan<E: From<Error>>(
        &self,
        since_ms: Option<f64>,
        mut visit: impl FnMut(Record) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut result = Ok(());
        self.named(self.engine.scan(since_ms, &self.bulk, &mut |record| {
            result = visit(record);
            result.is_ok()
        }))?;
        result
    }

    /// The records that have these ids.
    pub fn get(&self, ids: &[String]) -> Result<Vec<Record>, Error> {
        if ids.is_empty() {
            Ok(Vec::new())
        } else {
            self.named(self.engine.get(ids))
        }
    }

    /// The records that have one of these as their id or a key, and those that a chain of keys links to them.
    pub fn related(&self, ids: &[&str]) -> Result<Vec<Record>, Error> {
        self.named(self.engine.related(ids))
    }

    /// Those of these traces of which a record is stored.
    pub fn known_traces(&self, ids: &[&str]) -> Result<HashSet<String>, Error> {
        let records = self.related(ids)?;
        let traces = records
            .iter()
            .filter_map(|record| record.text(Field::TraceId));
        Ok(traces.map(str::to_owned).collect())
    }

    /// Whether there is no record at all.
    pub fn is_empty(&self) -> Result<bool, Error> {
        Ok(!self.named(self.engine.has_more(0, [None; 2]))?)
    }

    /// Writes a copy of a SQLite database as it is at one moment. A file with that name is whole.
    pub fn back_up(&self, to: &Path) -> Result<(), Error> {
        self.engine
            .back_up(to)
            .map_err(|problem| Error::new(&to.to_string_lossy(), problem))
    }

    fn named<T>(&self, result: Result<T, Problem>) -> Result<T, Error> {
        result.map_err(|problem| Error::new(&self.name, problem))
    }
}

/// Its path, or its address without the password.
impl fmt::Display for Store {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}
