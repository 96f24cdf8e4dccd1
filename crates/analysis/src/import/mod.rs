//! Records from files: our own JSON and JSON Lines, and nginx's JSON access log.

mod nginx;

use firstink_core::{FORMAT_VERSION, Field, Record};
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::decode_text;

/// One row of a file.
#[derive(Debug, PartialEq)]
#[non_exhaustive]
pub struct Entry {
    /// Such as "line 7".
    pub place: String,
    /// The record, which has an id, or why the row is none.
    pub record: Result<Record, String>,
}

/// Reads a whole file. A row without an id gets one from the file's hash and its number, so equal
/// rows are distinct requests, and reading the file again gives the same ids.
pub fn read_file(bytes: &[u8]) -> Vec<Entry> {
    let (text, file) = (decode_text(bytes), digest(bytes));
    let entry = |unit: &str, number: usize, json: Result<Value, String>| Entry {
        place: format!("{unit} {number}"),
        record: json.and_then(|json| read(&json, || format!("{file}-{number}"))),
    };
    match serde_json::from_str(&text) {
        Ok(Value::Array(list)) => (1..).zip(list).map(|(number, json)| entry("record", number, Ok(json))).collect(),
        Ok(json) => vec![entry("record", 1, Ok(json))],
        Err(error) if text.trim_start().starts_with('[') => {
            vec![entry("line", error.line(), Err(format!("the list is not JSON: {error}")))]
        }
        Err(_) => {
            let lines =
                (1..).zip(text.lines().flat_map(|line| line.split('\r'))).filter(|(_, line)| !line.trim().is_empty());
            lines.map(|(number, line)| entry("line", number, parse(line))).collect()
        }
    }
}

/// Reads one line of a file that is still being written.
pub fn read_log_line(line: &[u8]) -> Result<Record, String> {
    read(&parse(&String::from_utf8_lossy(line))?, || digest(line.trim_ascii()))
}

fn parse(line: &str) -> Result<Value, String> {
    serde_json::from_str(line.trim_start_matches('\u{feff}')).map_err(|error| {
        format!(
            "it is not JSON (column {}). For nginx, use a log_format with escape=json, and quote each value",
            error.column()
        )
    })
}

fn read(json: &Value, make_id: impl FnOnce() -> String) -> Result<Record, String> {
    let mut record = match nginx::read(json) {
        Some(record) => record?,
        None => Record::from_json(json).map_err(|error| error.to_string())?,
    };
    if !record.iter().any(|(field, _)| field.name().ends_with("_ms") || field == Field::Outcome || field == Field::V) {
        return Err(
            "it is neither a record nor a line of nginx's log: it has no time or outcome that firstink knows".into()
        );
    }
    if record.text(Field::Id).is_none_or(str::is_empty) {
        record.set_text(Field::Id, &make_id());
    }
    record.set_number(Field::V, record.number(Field::V).unwrap_or(FORMAT_VERSION.into()));
    Ok(record)
}

fn digest(bytes: &[u8]) -> String {
    Sha256::digest(bytes)[..12].iter().map(|byte| format!("{byte:02x}")).collect()
}
