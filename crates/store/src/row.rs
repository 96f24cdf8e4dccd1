//! A record as a row: numbers and text as they are, maps and lists as JSON.

use firstink_analysis::start_ms;
use firstink_core::{Field, Kind, Record, Value};
use rusqlite::Row;
use rusqlite::types::Value as Cell;

use crate::Problem;

/// One cell for each field, then the start of the request.
pub fn write(record: &Record) -> impl Iterator<Item = Cell> {
    let cells = Field::ALL.iter().map(|&field| match record.get(field) {
        None => Cell::Null,
        Some(Value::Number(number)) => Cell::Real(*number),
        Some(Value::Text(text)) => Cell::Text(text.clone()),
        Some(value) => Cell::Text(serde_json::json!(value).to_string()),
    });
    cells.chain([start_ms(record).into()])
}

/// Takes one cell for each of these fields, then the row's number.
pub fn read(row: &Row, fields: &[Field]) -> Result<Record, Problem> {
    let mut record = Record::default();
    for (index, &field) in fields.iter().enumerate() {
        let value = match row.get(index)? {
            Cell::Null | Cell::Blob(_) => continue,
            Cell::Integer(number) => Value::Number(number as f64),
            Cell::Real(number) => Value::Number(number),
            Cell::Text(text) if field.kind() == Kind::Text => Value::Text(text),
            Cell::Text(text) => {
                let row_number = row.get(fields.len())?;
                Value::from_json(field, &serde_json::from_str(&text).unwrap_or_default())
                    .map_err(|error| Problem::Damaged(row_number, error.to_string()))?
            }
        };
        record.set(field, value);
    }
    Ok(record)
}
