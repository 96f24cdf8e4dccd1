//! The table, and the statements that follow from the record's fields.

use std::sync::LazyLock;

use firstink_analysis::JOIN_KEYS;
use firstink_core::{Field, Kind};
use rusqlite::{Connection, ErrorCode, TransactionBehavior};

use crate::Problem;

/// Stored as SQLite's `user_version`. A new field needs a new version and a step in [`prepare`].
pub const VERSION: u32 = 1;

/// "fink": stored as SQLite's `application_id`, so that nobody else's database is written to.
const APPLICATION_ID: u32 = 0x6669_6e6b;

/// The schema version, or `None` for an empty database.
pub fn version(connection: &Connection) -> Result<Option<u32>, Problem> {
    let query = "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
                 FROM pragma_application_id, pragma_user_version";
    match connection.query_row(query, [], |row| <(i64, i64, i64)>::try_from(row)) {
        Ok((0, 0, 0)) => Ok(None),
        Ok((id, ..)) if id != i64::from(APPLICATION_ID) => Err(Problem::Foreign),
        Ok((_, version, _)) if version > i64::from(VERSION) => Err(Problem::Newer(version as u32)),
        Ok((_, version, _)) => Ok(Some(version as u32)),
        Err(error) if error.sqlite_error_code() == Some(ErrorCode::NotADatabase) => Err(Problem::Foreign),
        Err(error) => Err(error.into()),
    }
}

/// Settings that last only as long as the connection.
pub fn configure(connection: &Connection) -> Result<(), Problem> {
    // In WAL mode only FULL syncs at each commit, and a 2xx promises that.
    connection.pragma_update(None, "synchronous", "FULL")?;
    // What was deleted for a tenant must not stay readable in free pages.
    Ok(connection.pragma_update(None, "secure_delete", "ON")?)
}

/// Makes a connection ready for writing, and creates the table in an empty database.
pub fn prepare(connection: &mut Connection) -> Result<(), Problem> {
    version(connection)?;
    connection.pragma_update(None, "journal_mode", "WAL")?;
    configure(connection)?;
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    if version(&transaction)?.is_none() {
        let columns = each_field(|field| format!("\"{}\" {}", field.name(), column_type(field)));
        transaction.execute_batch(&format!(
            "CREATE TABLE records ({columns}, start_ms REAL) STRICT;
             CREATE INDEX records_by_start ON records (start_ms);
             PRAGMA application_id = {APPLICATION_ID};
             PRAGMA user_version = {VERSION};"
        ))?;
        for key in JOIN_KEYS.iter().map(|field| field.name()) {
            transaction
                .execute_batch(&format!("CREATE INDEX records_by_{key} ON records ({key}) WHERE {key} IS NOT NULL"))?;
        }
    }
    Ok(transaction.commit()?)
}

fn column_type(field: Field) -> &'static str {
    match field.kind() {
        _ if field == Field::Id => "TEXT NOT NULL UNIQUE",
        Kind::Count => "INTEGER",
        Kind::Number | Kind::Signed => "REAL",
        _ => "TEXT",
    }
}

/// Takes the values of `row::write`.
pub static INSERT: LazyLock<String> = LazyLock::new(|| {
    let (columns, values) = (columns(Field::ALL), each_field(|_| "?".into()));
    let replace = each_field(|field| format!("\"{0}\" = excluded.\"{0}\"", field.name()));
    format!(
        "INSERT INTO records ({columns}, start_ms) VALUES ({values}, ?)
         ON CONFLICT (id) DO UPDATE SET {replace}, start_ms = excluded.start_ms
         WHERE outcome = 'abandoned' AND excluded.outcome IS NOT 'abandoned' AND vantage IS excluded.vantage"
    )
});

/// Gives the rows that `row::read` takes.
pub fn select(fields: &[Field], rest: &str) -> String {
    format!("SELECT {}, rowid FROM records {rest}", columns(fields))
}

fn columns(fields: &[Field]) -> String {
    fields.iter().map(|field| format!("\"{}\"", field.name())).collect::<Vec<_>>().join(", ")
}

fn each_field(write: impl Fn(Field) -> String) -> String {
    Field::ALL.iter().copied().map(write).collect::<Vec<_>>().join(", ")
}
