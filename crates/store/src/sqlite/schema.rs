//! The tables, and the statements that follow from the record's fields.

use std::sync::LazyLock;

use firstink_analysis::JOIN_KEYS;
use firstink_core::{Field, Kind};
use rusqlite::{Connection, ErrorCode, TransactionBehavior};

use crate::Problem;
use crate::engine::{ADDED_FIELDS, fields};

/// Stored as SQLite's `user_version`. A new field needs a new version and a step in [`upgrade`].
const VERSION: u32 = 3;

/// "fink": stored as SQLite's `application_id`, so that nobody else's database is written to.
const APPLICATION_ID: u32 = 0x6669_6e6b;

/// The schema version, or `None` for an empty database.
pub fn version(connection: &Connection) -> Result<Option<u32>, Problem> {
    let query = "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
                 FROM pragma_application_id, pragma_user_version";
    match connection.query_row(query, [], |row| <(i64, i64, i64)>::try_from(row)) {
        Ok((0, 0, 0)) => Ok(None),
        Ok((id, ..)) if id != i64::from(APPLICATION_ID) => Err(Problem::Foreign),
        Ok((_, version, _)) if version > i64::from(VERSION) => Err(Problem::Newer {
            found: version as u32,
            known: VERSION,
        }),
        Ok((_, version, _)) => Ok(Some(version as u32)),
        Err(error) if error.sqlite_error_code() == Some(ErrorCode::NotADatabase) => {
            Err(Problem::Foreign)
        }
        Err(error) => Err(error.into()),
    }
}

/// Settings that last only as long as the connection.
pub fn configure(connection: &Connection) -> Result<(), Problem> {
    // In WAL mode only FULL syncs at each commit, and a 2xx promises that.
    connection.pragma_update(None, "synchronous", "FULL")?;
    // 64 MB, of which only what is read is taken. The indexes of ids are met at random.
    connection.pragma_update(None, "cache_size", -65_536)?;
    // One busy commit touches hundreds of their pages. A log of 32 MB is copied and synced less often.
    connection.pragma_update(None, "wal_autocheckpoint", 8192)?;
    // What was deleted for a tenant must not stay readable in free pages.
    Ok(connection.pragma_update(None, "secure_delete", "ON")?)
}

/// Makes a connection ready for writing, and creates the tables in an empty database.
pub fn prepare(connection: &mut Connection) -> Result<(), Problem> {
    version(connection)?;
    connection.pragma_update(None, "journal_mode", "WAL")?;
    configure(connection)?;
    upgrade(connection)
}

/// Brings a database to the current version, all at once or not at all.
pub fn upgrade(connection: &mut Connection) -> Result<(), Problem> {
    if version(connection)? == Some(VERSION) {
        return Ok(());
    }
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let steps = match version(&transaction)? {
        None => tables() + &indexes(),
        Some(1) => from_version_1(),
        Some(2) => from_version_2(),
        Some(_) => return Ok(()),
    };
    transaction.execute_batch(&format!(
        "{steps} PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {VERSION};"
    ))?;
    Ok(transaction.commit()?)
}

/// Version 1 gave its rows no number that lasts.
fn from_version_1() -> String {
    let old = columns(&fields(|field| !ADDED_FIELDS.contains(&field))) + ", start_ms";
    format!(
        "ALTER TABLE records RENAME TO old; {}
         INSERT INTO records ({old}) SELECT {old} FROM old ORDER BY rowid; DROP TABLE old; {}",
        tables(),
        indexes()
    )
}

/// Adding a column rewrites no row, so this is quick on a store of any size. The rollups are made anew
/// afterwards, since version 2 joined by other rules, and a request is taken out as it was put in.
fn from_version_2() -> String {
    let mut steps = String::from(
        "DROP TRIGGER retire; DELETE FROM rollups; DELETE FROM kinds; DELETE FROM retired;
         UPDATE progress SET rolled = 0, version = version + 1;",
    );
    for &field in ADDED_FIELDS {
        let name = field.name();
        let kind = column_type(field);
        steps += &format!(
            "ALTER TABLE records ADD COLUMN \"{name}\" {kind}; ALTER TABLE retired ADD COLUMN \"{name}\";"
        );
    }
    steps + &retire_trigger()
}

/// All but `records` serve the rollups. No `seq` and no kind's `id` is ever used twice.
fn tables() -> String {
    let own = each_field(|field| format!("\"{}\" {}", field.name(), column_type(field)));
    let names = columns(Field::ALL);
    let trigger = retire_trigger();
    format!(
        "CREATE TABLE records (seq INTEGER PRIMARY KEY AUTOINCREMENT, {own}, start_ms REAL) STRICT;
         CREATE TABLE retired (seq INTEGER PRIMARY KEY, {names});
         {trigger}
         CREATE TABLE progress (rolled INTEGER, version INTEGER) STRICT;
         INSERT INTO progress VALUES (0, 0);
         CREATE TABLE kinds (id INTEGER PRIMARY KEY AUTOINCREMENT, cube INTEGER, labels TEXT, requests INTEGER, UNIQUE (cube, labels)) STRICT;
         CREATE TABLE rollups (cube INTEGER, hours INTEGER, start INTEGER, series INTEGER, counts BLOB) STRICT;
         CREATE INDEX rollups_by_span ON rollups (cube, hours, start, series);"
    )
}

fn retire_trigger() -> String {
    let old = each_field(|field| format!("old.\"{}\"", field.name()));
    format!(
        "CREATE TRIGGER retire AFTER DELETE ON records BEGIN INSERT INTO retired VALUES (old.seq, {old}); END;"
    )
}

fn indexes() -> String {
    let of_key = |key: &Field| {
        format!(
            "CREATE INDEX records_by_{0} ON records ({0}) WHERE {0} IS NOT NULL;",
            key.name()
        )
    };
    JOIN_KEYS.iter().map(of_key).collect::<String>()
        + "CREATE INDEX records_by_start ON records (start_ms);"
}

fn column_type(field: Field) -> &'static str {
    match field.kind() {
        _ if field == Field::Id => "TEXT NOT NULL UNIQUE",
        Kind::Count => "INTEGER",
        Kind::Number | Kind::Signed => "REAL",
        _ => "TEXT",
    }
}

/// For `row::write`.
pub static INSERT: LazyLock<String> = LazyLock::new(|| {
    let (columns, values) = (columns(Field::ALL), each_field(|_| "?".into()));
    format!(
        "INSERT INTO records ({columns}, start_ms) VALUES ({values}, ?) ON CONFLICT (id) DO NOTHING"
    )
});

/// Gives the rows that `row::read` takes.
pub fn select(fields: &[Field], table: &str, rest: &str) -> String {
    format!("SELECT {}, seq FROM {table} {rest}", columns(fields))
}

fn columns(fields: &[Field]) -> String {
    fields
        .iter()
        .map(|field| format!("\"{}\"", field.name()))
        .collect::<Vec<_>>()
        .join(", ")
}

fn each_field(write: impl Fn(Field) -> String) -> String {
    Field::ALL
        .iter()
        .copied()
        .map(write)
        .collect::<Vec<_>>()
        .join(", ")
}
