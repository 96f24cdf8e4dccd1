//! A record as a row: numbers and text as they are, maps and lists as JSON.

use firstink_analysis::start_ms;
use firstink_core::{Field, Record, Value};
use rusqlite::types::Value as Cell;
use rusqlite::{Row, Statement};

use crate::error::ErrorKind;
use crate::record_cells::value_of;

/// Stores a record, unless its id is taken. `insert` has a parameter for each field, then one for the
/// start of the request.
pub fn write(insert: &mut Statement, record: &Record) -> Result<bool, ErrorKind> {
    insert.clear_bindings();
    for (field, value) in record.iter() {
        // The parameters are in the order of `Field::ALL`, and SQLite counts them from 1.
        let parameter = field as usize + 1;
        match value {
            Value::Number(number) => insert.raw_bind_parameter(parameter, number),
            Value::Text(text) => insert.raw_bind_parameter(parameter, text),
            value => insert
                .raw_bind_parameter(parameter, serde_json::to_string(value).unwrap_or_default()),
        }?;
    }
    insert.raw_bind_parameter(Field::ALL.len() + 1, start_ms(record))?;
    Ok(insert.raw_execute()? > 0)
}

/// The same as [`read`], with the row's `seq`.
pub fn numbered(row: &Row, fields: &[Field]) -> Result<(i64, Record), ErrorKind> {
    Ok((row.get(fields.len())?, read(row, fields)?))
}

/// Reads one cell for each of these fields, then the row's `seq`.
pub fn read(row: &Row, fields: &[Field]) -> Result<Record, ErrorKind> {
    let mut record = Record::default();
    for (index, &field) in fields.iter().enumerate() {
        let value = match row.get(index)? {
            Cell::Null | Cell::Blob(_) => continue,
            Cell::Integer(number) => Value::Number(number as f64),
            Cell::Real(number) => Value::Number(number),
            Cell::Text(text) => value_of(field, text).map_err(|error| {
                ErrorKind::DamagedRecord(format!(
                    "row {}: {error}",
                    row.get::<_, i64>(fields.len()).unwrap_or_default()
                ))
            })?,
        };
        record.set(field, value);
    }
    Ok(record)
}
