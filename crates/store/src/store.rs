//! A database of records, whichever engine keeps it.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fmt;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use firstink_analysis::table::Limits;
use firstink_analysis::{JOIN_KEYS, KeyKind, QueryError, Request, Table, join};
use firstink_core::Record;
use tokio_util::sync::CancellationToken;

use crate::clickhouse::{Address, ClickHouse};
use crate::engine::{Engine, Progress, Search, Status, Urgency};
use crate::error::{Error, Problem};
use crate::record_cells::id_of;
use crate::sqlite::Sqlite;

/// The search for the relatives of one id ends after this many.
const MAX_RELATED: usize = 5_000;

/// A database of records. Reading does not hold up writing, and other processes may use it too.
///
/// It is named by the path of a SQLite file, or by `clickhouse://HOST:PORT/DATABASE`.
pub struct Store {
    pub(crate) engine: Box<dyn Engine>,
    /// Without a password.
    name: String,
    limits: Limits,
}

/// How a store is opened.
#[derive(Clone)]
pub struct Options {
    /// Whether a database that is not there is created. A ClickHouse that is down is then tried again at each use.
    pub may_create: bool,
    /// How much an analysis may hold in memory.
    pub limits: Limits,
    /// What long work reports to, such as the upgrade of an older database.
    pub progress: Progress,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            may_create: false,
            limits: Limits::default(),
            progress: Arc::new(|_, _, _| {}),
        }
    }
}

impl Store {
    /// Opens a database, and creates it if it is not there.
    pub fn create(db: impl AsRef<OsStr>) -> Result<Self, Error> {
        let options = Options {
            may_create: true,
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
            may_create,
            limits,
            progress,
        } = options;
        if !Self::is_address(&db) && !text.is_empty() {
            let engine = Sqlite::open(Path::new(&db), may_create, progress);
            return Self::with_engine(engine, text.into_owned(), limits);
        }
        let address: Address = text
            .parse()
            .map_err(|problem| Error::new("the database", problem))?;
        let engine = ClickHouse::connect(&address, may_create, progress);
        Self::with_engine(engine, address.to_string(), limits)
    }

    fn with_engine(
        engine: Result<impl Engine + 'static, Problem>,
        name: String,
        limits: Limits,
    ) -> Result<Self, Error> {
        Ok(Self {
            engine: Box::new(engine.map_err(|problem| Error::new(&name, problem))?),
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
        self.named(self.engine.insert(&Vec::from_iter(records)))
    }

    /// For records that trickle in: how many are enough for one insert, and how long after the last one to wait for them.
    pub fn ideal_insert(&self) -> (usize, Duration) {
        let habits = self.engine.habits();
        (habits.insert_size, habits.insert_pause)
    }

    /// Writes the joined rows of the new records. A query is right without this, only slower.
    pub fn join_new(&self) -> Result<(), Error> {
        self.named(self.engine.join(Urgency::Now))
    }

    /// The same for a caller that comes round often. It may leave a few records for a later call.
    pub fn keep_up(&self) -> Result<(), Error> {
        self.named(self.engine.join(Urgency::WhenWorthwhile))
    }

    /// The joined rows of all records, for the analyses.
    pub fn table(&self) -> Result<Box<dyn Table>, QueryError> {
        self.table_until(CancellationToken::new())
    }

    /// The same for a query that stops once `cancel` is cancelled.
    pub fn table_until(&self, cancel: CancellationToken) -> Result<Box<dyn Table>, QueryError> {
        Ok(self.named(self.engine.table(self.limits, cancel))?)
    }

    /// Hands over each record from `since_ms` (Unix time) on, oldest first, until `visit` fails.
    pub fn scan<E: From<Error>>(
        &self,
        since_ms: Option<f64>,
        mut visit: impl FnMut(Record) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut result = Ok(());
        self.named(self.engine.scan(since_ms, &mut |record| {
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
        self.named(self.engine.find(Search::Id, &ids))
    }

    /// The records that have one of these as their id or a key.
    pub fn find(&self, ids: &[&str]) -> Result<Vec<Record>, Error> {
        self.named(self.engine.find(Search::AnyId, ids))
    }

    /// The requests of the records that have this id or key, and of those that share a key with them.
    pub fn requests_around(&self, id: &str) -> Result<Vec<Request>, Error> {
        Ok(join(self.named(self.related(&[id]))?))
    }

    /// Those of these traces of which a record is stored.
    pub fn known_traces(&self, ids: &[&str]) -> Result<HashSet<String>, Error> {
        let records = self.find(ids)?;
        let traces = records.iter().flat_map(|record| KeyKind::Trace.of(record));
        Ok(traces.map(str::to_owned).collect())
    }

    /// Writes a copy of a SQLite database as it is at one moment. A file with that name is whole.
    pub fn back_up(&self, to: &Path) -> Result<(), Error> {
        self.engine
            .back_up(to)
            .map_err(|problem| Error::new(&to.to_string_lossy(), problem))
    }

    /// Fails unless records could be stored now.
    pub fn check_writable(&self) -> Result<(), Error> {
        self.named(self.engine.check_writable())
    }

    /// How large it is, and how far behind its join is.
    pub fn status(&self) -> Result<Status, Error> {
        self.named(self.engine.status())
    }

    /// Keeps a vote of the lab, unless one with its id is there. Returns false if the store has no room for more votes.
    pub fn add_vote(&self, id: &str, text: &str) -> Result<bool, Error> {
        self.named(self.engine.votes().add(id, text))
    }

    /// The text of each vote, in no order.
    pub fn votes(&self) -> Result<Vec<String>, Error> {
        self.named(self.engine.votes().all())
    }

    /// What [`Self::find`] finds, and the records that a chain of keys links to those.
    pub(crate) fn related(&self, ids: &[&str]) -> Result<Vec<Record>, Problem> {
        let mut waiting: Vec<_> = ids.iter().map(|&id| id.to_owned()).collect();
        let mut asked: HashSet<_> = waiting.iter().cloned().collect();
        let mut known = HashSet::new();
        let mut all = Vec::new();
        while !waiting.is_empty() && all.len() < MAX_RELATED * ids.len() {
            let texts: Vec<_> = waiting.iter().map(String::as_str).collect();
            let mut found = self.engine.find(Search::AnyId, &texts)?;
            found.retain(|record| known.insert(id_of(record).to_owned()));
            waiting = found.iter().flat_map(keys_of).map(str::to_owned).collect();
            waiting.retain(|key| asked.insert(key.clone()));
            all.extend(found);
        }
        Ok(all)
    }

    pub(crate) fn named<T>(&self, result: Result<T, Problem>) -> Result<T, Error> {
        result.map_err(|problem| Error::new(&self.name, problem))
    }
}

fn keys_of(record: &Record) -> impl Iterator<Item = &str> {
    JOIN_KEYS.iter().filter_map(|&field| record.text(field))
}

/// Its path, or its address without the password.
impl fmt::Display for Store {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}
