//! Records from files: our own, nginx's JSON access log, and other tools' results.

mod columns;
mod nginx;
mod spelling;
mod table;

use std::collections::HashMap;

pub use columns::Mapping;
use columns::{is_foreign_duration, meaning};
use firstink_core::{FORMAT_VERSION, Field, Record};
use serde_json::Value;
use sha2::{Digest, Sha256};
use table::Cell;

use crate::sheet::{best_header, letters};
use crate::{decode_text, read_sheet};

const RECENT_LINES: usize = 100_000;

/// One row of a file.
#[derive(Debug, PartialEq)]
#[non_exhaustive]
pub struct Entry {
    /// Such as "line 7".
    pub place: String,
    /// The record, which has an id, or why the row is none.
    pub record: Result<Record, String>,
}

/// Each row's unit, its number and its record, which may lack an id.
type Rows = Vec<(&'static str, usize, Result<Record, String>)>;

/// Reads a whole file, whose format shows in its content. `name` becomes the tag `file` of other tools' rows.
///
/// A row without an id gets one from the file's hash and its number, so equal rows are distinct
/// requests, and reading the file again gives the same ids.
pub fn read_file(bytes: &[u8], name: &str, mappings: &[Mapping]) -> Result<Vec<Entry>, String> {
    match bytes {
        [0x1f, 0x8b, ..] => {
            return Err("it is compressed; unpack it, or pipe it in with zcat and name - as the file".into());
        }
        [b'P', b'K', 3, 4, ..] => return Err("it is a workbook or an archive; save the sheet as CSV".into()),
        _ => {}
    }
    let (text, hash) = (decode_text(bytes), digest(bytes));
    // A log may begin with lines of an earlier format.
    let is_json = text.trim_start().starts_with('[') || text.lines().any(|line| line.trim_start().starts_with('{'));
    let rows = if is_json || text.trim().is_empty() {
        json_rows(&text, name, mappings)?
    } else {
        sheet_rows(&text, name, mappings)?
    };
    let mut log = LogReader::default();
    let entry = |(unit, number, record): (_, _, Result<Record, String>)| Entry {
        place: format!("{unit} {number}"),
        record: record.and_then(|record| {
            finish(record, |record| if is_logged(record) { log.id(record) } else { format!("{hash}-{number}") })
        }),
    };
    Ok(rows.into_iter().map(entry).collect())
}

/// Reads a file that is still being written, from its first line on.
#[derive(Default)]
pub struct LogReader {
    /// How often each of the recent lines has come.
    seen: HashMap<String, usize>,
}

impl LogReader {
    /// Reads the next line.
    pub fn read(&mut self, line: &[u8]) -> Result<Record, String> {
        finish(own_or_nginx(&parse(&String::from_utf8_lossy(line))?)?, |record| self.id(record))
    }

    /// A log grows, so an id from the file's hash would store its lines again at each import. Equal
    /// lines have the same time, and so stand close together.
    fn id(&mut self, record: &Record) -> String {
        if self.seen.len() >= RECENT_LINES {
            self.seen.clear();
        }
        let hash = digest(&serde_json::to_vec(record).unwrap_or_default());
        format!("log-{hash}-{}", self.seen.entry(hash.clone()).and_modify(|count| *count += 1).or_default())
    }
}

fn json_rows(text: &str, name: &str, mappings: &[Mapping]) -> Result<Rows, String> {
    let read = |json: Value| {
        let Some(members) =
            json.as_object().filter(|members| members.keys().any(|key| is_foreign_duration(key, mappings)))
        else {
            return own_or_nginx(&json);
        };
        let texts = members
            .iter()
            .filter(|(_, value)| !value.is_null())
            .map(|(key, value)| (key, value.as_str().map_or_else(|| value.to_string(), str::to_owned)));
        let texts: Vec<_> = texts.collect();
        let cells = texts
            .iter()
            .filter_map(|(column, text)| Some(Cell { column, meaning: meaning(column, mappings)?, text: text.trim() }));
        let mut record = table::record(cells, &Default::default())?;
        table::complete(&mut record, name);
        Ok(record)
    };
    Ok(match serde_json::from_str(text) {
        Ok(Value::Array(list)) => (1..).zip(list).map(|(number, json)| ("record", number, read(json))).collect(),
        Ok(json) => vec![("record", 1, read(json))],
        Err(error) if text.trim_start().starts_with('[') => return Err(format!("the list is not JSON: {error}")),
        Err(_) => {
            let lines =
                (1..).zip(text.lines().flat_map(|line| line.split('\r'))).filter(|(_, line)| !line.trim().is_empty());
            lines.map(|(number, line)| ("line", number, parse(line).and_then(read))).collect()
        }
    })
}

fn sheet_rows(text: &str, name: &str, mappings: &[Mapping]) -> Result<Rows, String> {
    let header = best_header(text, |column| meaning(column, mappings).is_some());
    if let Some(absent) =
        mappings.iter().find(|mapping| header.iter().all(|column| letters(column) != letters(&mapping.column)))
    {
        return Err(format!("it has no column {:?}, which --map names", absent.column));
    }
    let columns: Vec<_> =
        header.iter().filter_map(|column| Some((column.as_str(), meaning(column, mappings)?))).collect();
    if !columns.iter().any(|(_, meaning)| meaning.is_duration()) {
        return Err("it is not JSON, and no column holds a duration that firstink knows, such as ttft_ms. Name one with --map first_token_ms=COLUMN".into());
    }
    let rows = read_sheet(text, &columns.iter().map(|(column, _)| *column).collect::<Vec<_>>(), &[])
        .map_err(|error| error.to_string())?;
    fn cells<'a>(columns: &'a [(&'a str, columns::Meaning)], texts: &'a [String]) -> impl Iterator<Item = Cell<'a>> {
        columns.iter().zip(texts).map(|(&(column, meaning), text)| Cell { column, meaning, text })
    }
    let spelling = table::spelling_of(rows.iter().flat_map(|row| cells(&columns, &row.cells)));
    let is_foreign = columns.iter().any(|(column, _)| is_foreign_duration(column, mappings));
    // Under such a column, an empty cell says that no answer text came.
    let tells_content = columns.iter().any(|(_, it)| matches!(it, columns::Meaning::Field(Field::FirstContentMs, _)));
    let read = |texts: &[String]| {
        let mut record = table::record(cells(&columns, texts), &spelling)?;
        if is_foreign && has_content(&record) {
            table::complete(&mut record, name);
            if tells_content && record.get(Field::FirstContentMs).is_none() && record.get(Field::ContentChars).is_none()
            {
                record.set_number(Field::ContentChars, 0.0);
            }
        }
        Ok(record)
    };
    Ok(rows.iter().map(|row| ("line", row.line, read(&row.cells))).collect())
}

fn parse(line: &str) -> Result<Value, String> {
    serde_json::from_str(line.trim_start_matches('\u{feff}')).map_err(|error| {
        format!(
            "it is not JSON (column {}). For nginx, use a log_format with escape=json, and quote each value",
            error.column()
        )
    })
}

fn own_or_nginx(json: &Value) -> Result<Record, String> {
    nginx::read(json).unwrap_or_else(|| Record::from_json(json).map_err(|error| error.to_string()))
}

/// Such as a line of nginx's.
fn is_logged(record: &Record) -> bool {
    crate::point::depth(record) == 2 && record.get(Field::Time).is_some()
}

fn has_content(record: &Record) -> bool {
    record.iter().any(|(field, _)| {
        field.name().ends_with("_ms") || [Field::Outcome, Field::V, Field::Spans, Field::Rhythm].contains(&field)
    })
}

fn finish(mut record: Record, make_id: impl FnOnce(&Record) -> String) -> Result<Record, String> {
    if !has_content(&record) {
        return Err("it has no duration or outcome under a name that firstink knows; --map can name one".into());
    }
    if record.text(Field::Id).is_none_or(str::is_empty) {
        record.set_text(Field::Id, &make_id(&record));
    }
    record.set_number(Field::V, record.number(Field::V).unwrap_or(FORMAT_VERSION.into()));
    Ok(record)
}

fn digest(bytes: &[u8]) -> String {
    Sha256::digest(bytes)[..12].iter().map(|byte| format!("{byte:02x}")).collect()
}
