//! The tables, and the statements that follow from the record's fields.

use std::sync::LazyLock;

use firstink_core::{Field, Kind};
use rusqlite::{Connection, ErrorCode, TransactionBehavior};

use crate::engine::Progress;
use crate::error::ErrorKind;
use crate::joiner::key_fields;

/// Stored as SQLite's `user_version`. A new field needs no new version, since [`upgrade`] adds its column.
pub const VERSION: u32 = 3;

/// "fink": stored as SQLite's `application_id`, so that nobody else's database is written to.
const APPLICATION_ID: u32 = 0x6669_6e6b;

/// The schema version, or `None` for an empty database.
pub fn version(connection: &Connection) -> Result<Option<u32>, ErrorKind> {
    let query = "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
                 FROM pragma_application_id, pragma_user_version";
    match connection.query_row(query, [], |row| <(i64, i64, i64)>::try_from(row)) {
        Ok((0, 0, 0)) => Ok(None),
        Ok((id, ..)) if id != i64::from(APPLICATION_ID) => Err(ErrorKind::ForeignDatabase),
        Ok((_, version, _)) if version > i64::from(VERSION) => Err(ErrorKind::NewerSchema {
            found: version as u32,
            known: VERSION,
        }),
        Ok((_, version @ ..2, _)) => Err(ErrorKind::UnreleasedSchema(version as u32)),
        Ok((_, version, _)) => Ok(Some(version as u32)),
        Err(error) if error.sqlite_error_code() == Some(ErrorCode::NotADatabase) => {
            Err(ErrorKind::ForeignDatabase)
        }
        Err(error) => Err(error.into()),
    }
}

/// Settings that last only as long as the connection.
pub fn configure(connection: &Connection) -> Result<(), ErrorKind> {
    // In WAL mode only FULL syncs at each commit, and a 2xx promises that.
    connection.pragma_update(None, "synchronous", "FULL")?;
    // The cache is only 16 MB, because in a file under 1 GB SQLite goes through the whole cache at most commits.
    connection.pragma_update(None, "cache_size", -16_384)?;
    // The indexes of ids are written at random places, so one busy commit touches hundreds of pages. A commit copies
    // the log into the file only at 512 MB, since a collector does that in the background.
    connection.pragma_update(None, "wal_autocheckpoint", 131_072)?;
    // What was deleted for a tenant must not stay readable in free pages.
    Ok(connection.pragma_update(None, "secure_delete", "ON")?)
}

/// True if the database has the current version, and a column for every field.
pub fn is_current(connection: &Connection) -> Result<bool, ErrorKind> {
    Ok(version(connection)? == Some(VERSION) && missing_fields(connection)?.is_empty())
}

/// Creates the tables, or brings them up to date: all at once or not at all.
pub fn upgrade(connection: &mut Connection, progress: &Progress) -> Result<(), ErrorKind> {
    if is_current(connection)? {
        return Ok(());
    }
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    // Another process may have upgraded the database meanwhile.
    let found = version(&transaction)?;
    if found.is_none() {
        transaction.execute_batch(&records_table())?;
    }
    let records = approximate_count(&transaction)?;
    progress("upgrading the database", 0, records);
    for field in missing_fields(&transaction)? {
        let column = definition(field);
        transaction.execute_batch(&format!("ALTER TABLE records ADD COLUMN {column}"))?;
    }
    if found == Some(2) {
        transaction.execute_batch(DROP_ROLLUPS)?;
    }
    if found != Some(VERSION) {
        transaction.execute_batch(&indexes())?;
        transaction.execute_batch(&joined_tables())?;
        transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
        transaction.pragma_update(None, "user_version", VERSION)?;
    }
    transaction.commit()?;
    progress("upgrading the database", records, records);
    Ok(())
}

/// Version 2 had rollups in the place of the joined rows. The upgrade rewrites no record. It leaves them
/// all as not yet joined, and the joiner goes through them a step at a time, as through any new ones.
const DROP_ROLLUPS: &str = "DROP TRIGGER retire; DROP TABLE retired; DROP TABLE progress; DROP TABLE kinds; DROP TABLE rollups;";

/// The fields that have no column in `records`.
fn missing_fields(connection: &Connection) -> Result<Vec<Field>, ErrorKind> {
    let mut statement = connection.prepare("SELECT name FROM pragma_table_info('records')")?;
    let names = statement.query_map([], |row| row.get(0))?;
    let present: Vec<String> = names.collect::<Result<_, _>>()?;
    let is_missing = |field: &Field| present.iter().all(|name| name != field.name());
    Ok(Field::ALL.iter().copied().filter(is_missing).collect())
}

/// `AUTOINCREMENT` makes sure that no `seq` is ever used twice.
fn records_table() -> String {
    let fields = each_field(definition);
    format!(
        "CREATE TABLE records (seq INTEGER PRIMARY KEY AUTOINCREMENT, {fields}, start_ms REAL) STRICT;"
    )
}

/// Everything in these tables can be rebuilt from the records.
fn joined_tables() -> String {
    let keys = columns(&key_fields());
    let old_keys = keys.replace(", ", ", old.");
    format!(
        "CREATE TABLE retired (seq INTEGER PRIMARY KEY, {keys});
         CREATE TRIGGER retire AFTER DELETE ON records BEGIN INSERT INTO retired VALUES (old.seq, old.{old_keys}); END;
         CREATE TABLE progress (joined INTEGER, version INTEGER) STRICT;
         INSERT INTO progress SELECT ifnull(min(seq), 1) - 1, 0 FROM records;
         CREATE TABLE blocks (id INTEGER PRIMARY KEY, row_count INTEGER) STRICT;
         CREATE TABLE columns (block INTEGER, name TEXT, least REAL, greatest REAL, data BLOB) STRICT;
         CREATE INDEX columns_by_block ON columns (block, name, least, greatest);"
    )
}

fn indexes() -> String {
    let of_key = |key: Field| {
        let name = key.name();
        format!(
            "CREATE INDEX IF NOT EXISTS records_by_{name} ON records ({name}) WHERE {name} IS NOT NULL;"
        )
    };
    key_fields().into_iter().map(of_key).collect::<String>()
        + "CREATE INDEX IF NOT EXISTS records_by_start ON records (start_ms);"
}

fn approximate_count(connection: &Connection) -> Result<usize, ErrorKind> {
    let sql =
        "SELECT ifnull((SELECT max(seq) FROM records) - (SELECT min(seq) FROM records) + 1, 0)";
    Ok(connection.query_row(sql, [], |row| row.get::<_, i64>(0))? as usize)
}

/// At most this many records have come or gone since the joined rows were written.
pub fn backlog(connection: &Connection) -> Result<usize, ErrorKind> {
    let sql = "SELECT max(ifnull((SELECT max(seq) FROM records), 0) - joined, 0) + (SELECT count(*) FROM retired)
               FROM progress";
    Ok(connection.query_row(sql, [], |row| row.get::<_, i64>(0))? as usize)
}

fn definition(field: Field) -> String {
    format!("\"{}\" {}", field.name(), column_type(field))
}

fn column_type(field: Field) -> &'static str {
    match field.kind() {
        _ if field == Field::Id => "TEXT NOT NULL UNIQUE",
        Kind::Count => "INTEGER",
        Kind::Number | Kind::Signed => "REAL",
        _ => "TEXT",
    }
}

/// The statement that `row::write` takes.
pub static INSERT: LazyLock<String> = LazyLock::new(|| {
    let columns = columns(Field::ALL);
    let values = each_field(|_| "?".into());
    format!(
        "INSERT INTO records ({columns}, start_ms) VALUES ({values}, ?) ON CONFLICT (id) DO NOTHING"
    )
});

/// Gives the rows that `row::read` takes. `from` is the statement from the table's name on.
pub fn select(fields: &[Field], from: &str) -> String {
    format!("SELECT {}, seq FROM {from}", columns(fields))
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
