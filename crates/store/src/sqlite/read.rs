//! Records by when they start.

use firstink_core::{Field, Record};
use rusqlite::{Connection, params_from_iter};

use super::{row, schema};
use crate::error::Problem;
use crate::engine::{Bulk, Period};

pub fn scan(
    connection: &Connection,
    since_ms: Option<f64>,
    bulk: &Bulk,
    visit: &mut dyn FnMut(Record) -> bool,
) -> Result<(), Problem> {
    let (test, times) = within([since_ms, None]);
    let count = format!("SELECT count(*) FROM records WHERE {test}");
    let all = connection.query_row(&count, params_from_iter(&times), |row| row.get::<_, i64>(0))?;
    let sql = schema::select(
        Field::ALL,
        "records",
        &format!("WHERE {test} ORDER BY start_ms, seq"),
    );
    let mut statement = connection.prepare(&sql)?;
    let records =
        statement.query_and_then(params_from_iter(times), |row| row::read(row, Field::ALL))?;
    for (done, record) in (1..).zip(records) {
        if !visit(record?) {
            break;
        }
        bulk.tell(done, all as usize);
    }
    Ok(())
}

pub fn has_more(connection: &Connection, count: usize, period: Period) -> Result<bool, Problem> {
    let (test, times) = within(period);
    let sql = format!(
        "SELECT 1 FROM records INDEXED BY records_by_start WHERE {test} LIMIT 1 OFFSET {count}"
    );
    Ok(connection.prepare(&sql)?.exists(params_from_iter(times))?)
}

pub fn has_untimed(connection: &Connection) -> Result<bool, Problem> {
    Ok(connection
        .prepare("SELECT 1 FROM records WHERE start_ms IS NULL")?
        .exists([])?)
}

pub fn latest(
    connection: &Connection,
    period: Period,
    fields: &[Field],
    most: usize,
) -> Result<Vec<Record>, Problem> {
    let (test, times) = within(period);
    let rest = format!(
        "WHERE {test} ORDER BY start_ms DESC LIMIT {}",
        most.min(i64::MAX as usize)
    );
    let mut records = select(connection, fields, &rest, params_from_iter(times))?;
    records.reverse();
    Ok(records)
}

/// A condition, and its parameters.
pub fn within(period: Period) -> (String, Vec<f64>) {
    let tests = period
        .iter()
        .zip([" AND start_ms >= ?", " AND start_ms < ?"])
        .filter(|(ms, _)| ms.is_some());
    (
        format!("1{}", tests.map(|(_, test)| test).collect::<String>()),
        period.into_iter().flatten().collect(),
    )
}

pub fn select(
    connection: &Connection,
    fields: &[Field],
    rest: &str,
    values: impl rusqlite::Params,
) -> Result<Vec<Record>, Problem> {
    let mut statement = connection.prepare_cached(&schema::select(fields, "records", rest))?;
    statement
        .query_and_then(values, |row| row::read(row, fields))?
        .collect()
}
