//! The table `records`.

use std::collections::BTreeMap;

use firstink_analysis::{JOIN_KEYS, MAX_RECORDS_PER_KEY, REPLACEMENT_FIELDS, replaces};
use firstink_core::{Field, Record};
use rusqlite::{Connection, Params, params_from_iter};

use super::{row, schema};
use crate::engine::{FindBy, Progress};
use crate::error::ErrorKind;
use crate::record_cells::id_of;

/// Says of each record whether it was new.
pub fn insert(connection: &Connection, records: &[&Record]) -> Result<Vec<bool>, ErrorKind> {
    let mut statement = connection.prepare_cached(&schema::INSERT)?;
    let mut are_new = Vec::with_capacity(records.len());
    for record in records {
        let mut is_new = row::write(&mut statement, record)?;
        if !is_new && delete_if_replaced(connection, record)? {
            is_new = row::write(&mut statement, record)?;
        }
        are_new.push(is_new);
    }
    Ok(are_new)
}

/// Deletes the stored record with this one's id, if this one replaces it. Returns whether it did.
fn delete_if_replaced(connection: &Connection, record: &Record) -> Result<bool, ErrorKind> {
    let id = id_of(record);
    let stored = select(connection, REPLACEMENT_FIELDS, "records WHERE id = ?", [id])?;
    if !stored.iter().any(|(_, stored)| replaces(record, stored)) {
        return Ok(false);
    }
    delete_id(connection, id)?;
    Ok(true)
}

/// Deletes the record with this id, and returns how many were deleted.
pub fn delete_id(connection: &Connection, id: &str) -> Result<usize, ErrorKind> {
    let mut statement = connection.prepare_cached("DELETE FROM records WHERE id = ?")?;
    Ok(statement.execute([id])?)
}

pub fn find(connection: &Connection, by: FindBy, texts: &[&str]) -> Result<Vec<Record>, ErrorKind> {
    let keys = if by == FindBy::AnyId { JOIN_KEYS } else { &[] };
    let tests: Vec<_> = [Field::Id]
        .iter()
        .chain(keys)
        .map(|field| format!("{} = ?1", field.name()))
        .collect();
    let from = format!(
        "records WHERE {} LIMIT {MAX_RECORDS_PER_KEY}",
        tests.join(" OR ")
    );
    let mut statement = connection.prepare(&schema::select(Field::ALL, &from))?;
    let mut found = BTreeMap::new();
    for text in texts {
        for numbered in statement.query_and_then([text], |row| row::numbered(row, Field::ALL))? {
            let (seq, record) = numbered?;
            found.insert(seq, record);
        }
    }
    Ok(found.into_values().collect())
}

pub fn ids_of_tenant(connection: &Connection, tenant: &str) -> Result<Vec<String>, ErrorKind> {
    let mut statement = connection.prepare("SELECT id FROM records WHERE tenant = ?")?;
    let ids = statement.query_map([tenant], |row| row.get(0))?;
    Ok(ids.collect::<Result<_, _>>()?)
}

pub fn scan(
    connection: &Connection,
    since_ms: Option<f64>,
    progress: &Progress,
    visit: &mut dyn FnMut(Record) -> bool,
) -> Result<(), ErrorKind> {
    let from = match since_ms {
        Some(_) => "records WHERE start_ms >= ?",
        None => "records",
    };
    let count = format!("SELECT count(*) FROM {from}");
    let all: i64 = connection.query_row(&count, params_from_iter(since_ms), |row| row.get(0))?;
    let sql = schema::select(Field::ALL, &format!("{from} ORDER BY start_ms, seq"));
    let mut statement = connection.prepare(&sql)?;
    let records =
        statement.query_and_then(params_from_iter(since_ms), |row| row::read(row, Field::ALL))?;
    for (done, record) in (1..).zip(records) {
        if !visit(record?) {
            break;
        }
        progress("reading records", done, all as usize);
    }
    Ok(())
}

/// These fields of some rows, each with its `seq`. `from` is the statement from the table's name on.
pub fn select(
    connection: &Connection,
    fields: &[Field],
    from: &str,
    values: impl Params,
) -> Result<Vec<(i64, Record)>, ErrorKind> {
    let mut statement = connection.prepare_cached(&schema::select(fields, from))?;
    statement
        .query_and_then(values, |row| row::numbered(row, fields))?
        .collect()
}
