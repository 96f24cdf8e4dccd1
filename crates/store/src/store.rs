//! A database of records, whichever engine keeps it.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use firstink_analysis::table::Limits;
use firstink_analysis::{JOIN_KEYS, KeyKind, QueryError, Request, Table, join};
use firstink_core::Record;
use tokio_util::sync::CancellationToken;

use crate::clickhouse::{Address, ClickHouse};
use crate::engine::{Batching, Engine, FindBy, IfMissing, Progress, Status, Urgency};
use crate::error::{Error, ErrorKind};
use crate::record_cells::id_of;
use crate::sqlite::Sqlite;

/// The search for the relatives of one id ends after this many.
const MAX_RELATED: usize = 5_000;

/// A database of records. Reading does not hold up writing, and other processes may use it too.
///
/// It is named by the path of a SQLite file, or by `clickhouse://HOST:PORT/DATABASE`.
pub struct Store {
    pub(crate) engine: Box<dyn Engine>,
    /// The path, or the address without its password.
    name: String,
    limits: Limits,
}

/// How a store is opened.
#[derive(Clone)]
pub struct Options {
    /// What happens if the database is not there.
    pub if_missing: IfMissing,
    /// How much an analysis may hold in memory.
    pub limits: Limits,
    /// What long work reports to, such as the upgrade of an older database.
    pub progress: Progress,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            if_missing: IfMissing::Fail,
            limits: Limits::default(),
            progress: Arc::new(|_, _, _| {}),
        }
    }
}

impl Store {
    /// Opens a database, and creates it if it is not there.
    pub fn create(db: impl AsRef<OsStr>) -> Result<Self, Error> {
        let options = Options {
            if_missing: IfMissing::Create,
            ..Options::default()
        };
        Self::open_with(db, options)
    }

    /// Opens a database that must exist.
    pub fn open(db: impl AsRef<OsStr>) -> Result<Self, Error> {
        Self::open_with(db, Options::default())
    }

    /// Opens a database, and upgrades it if an earlier version wrote it.
    pub fn open_with(db: impl AsRef<OsStr>, options: Options) -> Result<Self, Error> {
        let text = db.as_ref().to_string_lossy();
        let Options {
            if_missing,
            limits,
            progress,
        } = options;
        if !Self::is_address(&db) && !text.is_empty() {
            let engine = Sqlite::open(Path::new(&db), if_missing, progress);
            return Self::with_engine(engine, text.into_owned(), limits);
        }
        let address: Address = text
            .parse()
            .map_err(|kind| Error::new("the database", kind))?;
        let engine = ClickHouse::connect(&address, if_missing, progress);
        Self::with_engine(engine, address.to_string(), limits)
    }

    fn with_engine(
        engine: Result<impl Engine + 'static, ErrorKind>,
        name: String,
        limits: Limits,
    ) -> Result<Self, Error> {
        Ok(Self {
            engine: Box::new(engine.map_err(|kind| Error::new(&name, kind))?),
            name,
            limits,
        })
    }

    /// Whether a name is meant as an address, even a faulty one. It may then hold a password.
    pub fn is_address(db: impl AsRef<OsStr>) -> bool {
        let text = db.as_ref().to_string_lossy();
        text.contains("://") || text.starts_with("clickhouse:")
    }

    /// Stores records, and says of each whether it was new. After an error they can all be given again.
    ///
    /// Of the records with one id, [`firstink_analysis::replaces`] says which is kept.
    pub fn insert<'a>(
        &self,
        records: impl IntoIterator<Item = &'a Record>,
    ) -> Result<Vec<bool>, Error> {
        self.with_name(self.engine.insert(&Vec::from_iter(records)))
    }

    /// Says how records that trickle in are best gathered into inserts.
    pub fn batching(&self) -> Batching {
        self.engine.tuning().batching
    }

    /// Whether other collectors are likely to write to this store too.
    pub fn is_shared(&self) -> bool {
        self.engine.tuning().is_shared
    }

    /// Writes the joined rows of the new records. A query is right without this, only slower.
    pub fn join_new(&self) -> Result<(), Error> {
        self.with_name(self.engine.join(Urgency::Now))
    }

    /// Like [`Self::join_new`], for a caller that runs often. It may leave a few records for a later call.
    pub fn keep_up(&self) -> Result<(), Error> {
        self.with_name(self.engine.join(Urgency::WhenWorthwhile))
    }

    /// The joined rows of all records, for the analyses.
    pub fn table(&self) -> Result<Box<dyn Table>, QueryError> {
        self.table_until(CancellationToken::new())
    }

    /// Like [`Self::table`], for a query that stops once `cancel` is cancelled.
    pub fn table_until(&self, cancel: CancellationToken) -> Result<Box<dyn Table>, QueryError> {
        Ok(self.with_name(self.engine.table(self.limits, cancel))?)
    }

    /// Hands over each record from `since_ms` (Unix time) on, oldest first, until `visit` fails.
    pub fn scan<E: From<Error>>(
        &self,
        since_ms: Option<f64>,
        mut visit: impl FnMut(Record) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut result = Ok(());
        self.with_name(self.engine.scan(since_ms, &mut |record| {
            result = visit(record);
            result.is_ok()
        }))?;
        result
    }

    /// The records that have these ids.
    pub fn get(&self, ids: &[String]) -> Result<Vec<Record>, Error> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let ids: Vec<_> = ids.iter().map(String::as_str).collect();
        self.with_name(self.engine.find(FindBy::Id, &ids))
    }

    /// The records that have one of these as their id or a key.
    pub fn find(&self, ids: &[&str]) -> Result<Vec<Record>, Error> {
        self.with_name(self.engine.find(FindBy::AnyId, ids))
    }

    /// The requests of the records that have this id or key, and of those that share a key with them.
    pub fn requests_around(&self, id: &str) -> Result<Vec<Request>, Error> {
        Ok(join(self.with_name(self.related(&[id]))?))
    }

    /// Returns those of these traces that have a stored record.
    pub fn known_traces(&self, ids: &[&str]) -> Result<HashSet<String>, Error> {
        let records = self.find(ids)?;
        let traces = records.iter().flat_map(|record| KeyKind::Trace.of(record));
        Ok(traces.map(str::to_owned).collect())
    }

    /// Writes a copy of a SQLite database as it is at one moment. The copy gets its name only once it is complete.
    pub fn back_up(&self, to: &Path) -> Result<(), Error> {
        self.engine
            .back_up(to)
            .map_err(|kind| Error::new(&to.to_string_lossy(), kind))
    }

    /// Fails unless records could be stored now.
    pub fn check_writable(&self) -> Result<(), Error> {
        self.with_name(self.engine.check_writable())
    }

    /// Returns how large the store is, and how far behind its join is.
    pub fn status(&self) -> Result<Status, Error> {
        self.with_name(self.engine.status())
    }

    /// Keeps a vote of the lab, unless one with its id is there. Returns false if the store has no room for more votes.
    pub fn add_vote(&self, id: &str, text: &str) -> Result<bool, Error> {
        self.with_name(self.engine.votes().add(id, text))
    }

    /// The text of each vote, in no order.
    pub fn votes(&self) -> Result<Vec<String>, Error> {
        self.with_name(self.engine.votes().all())
    }

    /// Returns what [`Self::find`] finds, and the records that a chain of keys links to those.
    ///
    /// The joiner's `Neighbourhood` cannot serve here. It also follows turns, and so finds other
    /// requests. It passes over crowded keys, whose records must be found too. And it reads no rhythm.
    pub(crate) fn related(&self, ids: &[&str]) -> Result<Vec<Record>, ErrorKind> {
        let mut waiting: Vec<_> = ids.iter().map(|&id| id.to_owned()).collect();
        let mut asked: HashSet<_> = waiting.iter().cloned().collect();
        let mut known = HashSet::new();
        let mut all = Vec::new();
        while !waiting.is_empty() && all.len() < MAX_RELATED * ids.len() {
            let texts: Vec<_> = waiting.iter().map(String::as_str).collect();
            let mut found = self.engine.find(FindBy::AnyId, &texts)?;
            found.retain(|record| known.insert(id_of(record).to_owned()));
            waiting = found.iter().flat_map(keys_of).map(str::to_owned).collect();
            waiting.retain(|key| asked.insert(key.clone()));
            all.extend(found);
        }
        Ok(all)
    }

    pub(crate) fn with_name<T>(&self, result: Result<T, ErrorKind>) -> Result<T, Error> {
        result.map_err(|kind| Error::new(&self.name, kind))
    }
}

fn keys_of(record: &Record) -> impl Iterator<Item = &str> {
    JOIN_KEYS.iter().filter_map(|&field| record.text(field))
}

/// Writes the store's path, or its address without the password.
impl fmt::Display for Store {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}
