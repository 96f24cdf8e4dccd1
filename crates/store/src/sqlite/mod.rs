//! One file on one machine. Records are joined when they are read, so it does not matter when or in what order they came.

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

use firstink_analysis::{Judge, Query, REPLACEMENT_FIELDS, Request, Row, Sampled, replaces};
use firstink_core::{Field, Record};
use rusqlite::{Connection, OpenFlags, TransactionBehavior};
use sweep::Sweep;

use crate::Problem;
use crate::engine::{Bulk, Engine, Period, id_of};

pub struct Sqlite {
    path: PathBuf,
    writer: Mutex<Connection>,
}

impl Sqlite {
    pub fn open(path: &Path, may_create: bool) -> Result<Self, Problem> {
        let mut connection = if may_create {
            connect(path, OpenFlags::SQLITE_OPEN_CREATE)
        } else {
            existing(path)
        }?;
        if may_create {
            schema::prepare(&mut connection)
        } else {
            schema::upgrade(&mut connection)
        }?;
        Ok(Self {
            path: path.into(),
            writer: Mutex::new(connection),
        })
    }

    fn write<T>(
        &self,
        work: impl FnOnce(&mut Connection) -> Result<T, Problem>,
    ) -> Result<T, Problem> {
        work(&mut self.writer.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// All of the work sees the database as it was at one moment.
    fn read<T>(&self, work: impl FnOnce(&Connection) -> Result<T, Problem>) -> Result<T, Problem> {
        work(&*existing(&self.path)?.transaction()?)
    }
}

impl Engine for Sqlite {
    /// All or none, and on disk by then.
    fn insert(&self, records: &[&Record]) -> Result<Vec<bool>, Problem> {
        self.write(|connection| {
            let transaction =
                connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let mut statement = transaction.prepare_cached(&schema::INSERT)?;
            let mut are_new = Vec::with_capacity(records.len());
            for record in records {
                let mut is_new = row::write(&mut statement, record)?;
                if !is_new && make_room(&transaction, record)? {
                    is_new = row::write(&mut statement, record)?;
                }
                are_new.push(is_new);
            }
            drop(statement);
            transaction.commit()?;
            Ok(are_new)
        })
    }

    fn ideal_insert(&self) -> (usize, Duration) {
        (5_000, Duration::ZERO)
    }

    fn roll_up(&self, bulk: &Bulk) -> Result<(), Problem> {
        rollup::update(self, bulk)
    }

    fn scan(
        &self,
        since_ms: Option<f64>,
        bulk: &Bulk,
        visit: &mut dyn FnMut(Record) -> bool,
    ) -> Result<(), Problem> {
        self.read(|connection| read::scan(connection, since_ms, bulk, visit))
    }

    fn get(&self, ids: &[String]) -> Result<Vec<Record>, Problem> {
        let rest = "WHERE id IN (SELECT value FROM json_each(?))";
        self.read(|connection| {
            read::select(
                connection,
                Field::ALL,
                rest,
                [serde_json::json!(ids).to_string()],
            )
        })
    }

    fn has_more(&self, count: usize, period: Period) -> Result<bool, Problem> {
        self.read(|connection| read::has_more(connection, count, period))
    }

    fn latest(
        &self,
        period: Period,
        fields: &[Field],
        most: usize,
    ) -> Result<(Vec<Record>, bool), Problem> {
        let records = self.read(|connection| read::latest(connection, period, fields, most))?;
        let is_whole = records.len() < most;
        Ok((records, is_whole))
    }

    fn related(&self, ids: &[&str]) -> Result<Vec<Record>, Problem> {
        self.read(|connection| related::related(connection, ids))
    }

    fn report(&self, query: &Query, bulk: &Bulk) -> Result<Vec<Row>, Problem> {
        self.read(|connection| analyse::report(connection, query, bulk))
    }

    fn judge(&self, query: &Query, judges: &mut [Judge], bulk: &Bulk) -> Result<(), Problem> {
        self.read(|connection| analyse::judge(connection, query, judges, bulk))
    }

    fn sample(
        &self,
        query: &Query,
        fields: &[Field],
        bulk: &Bulk,
    ) -> Result<(Vec<Request>, f64), Problem> {
        self.read(|connection| {
            analyse::sample(
                Sweep {
                    connection,
                    fields,
                    bulk,
                },
                query,
            )
        })
    }

    fn seek_slowest(
        &self,
        query: &Query,
        sampled: &mut Sampled,
        fields: &[Field],
        bulk: &Bulk,
    ) -> Result<(), Problem> {
        self.read(|connection| {
            analyse::seek_slowest(
                Sweep {
                    connection,
                    fields,
                    bulk,
                },
                query,
                sampled,
            )
        })
    }

    fn ids_of_tenant(&self, tenant: &str) -> Result<Vec<String>, Problem> {
        self.read(|connection| {
            let mut statement = connection.prepare("SELECT id FROM records WHERE tenant = ?")?;
            statement
                .query_and_then([tenant], |row| Ok(row.get(0)?))?
                .collect()
        })
    }

    fn delete_ids(&self, ids: &[&str], bulk: &Bulk) -> Result<usize, Problem> {
        upkeep::delete_ids(self, ids, bulk)
    }

    fn delete_before(&self, ms: f64, bulk: &Bulk) -> Result<usize, Problem> {
        upkeep::delete_before(self, ms, bulk)
    }

    /// The log still holds them.
    fn scrub(&self) -> Result<(), Problem> {
        self.write(|connection| {
            Ok(connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(()))?)
        })
    }

    fn cheap_to_delete_before(&self, ms: f64) -> f64 {
        ms
    }

    fn back_up(&self, to: &Path) -> Result<(), Problem> {
        upkeep::back_up(&self.path, to)
    }
}

/// Deletes the stored record with this one's id, if this one replaces it. Returns whether it did.
fn make_room(connection: &Connection, record: &Record) -> Result<bool, Problem> {
    let id = id_of(record);
    let select = schema::select(REPLACEMENT_FIELDS, "records", "WHERE id = ?");
    let stored = connection
        .prepare_cached(&select)?
        .query_and_then([id], |row| row::read(row, REPLACEMENT_FIELDS))?
        .next()
        .transpose()?;
    if !stored.is_some_and(|stored| replaces(record, &stored)) {
        return Ok(false);
    }
    connection
        .prepare_cached("DELETE FROM records WHERE id = ?")?
        .execute([id])?;
    Ok(true)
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
