//! Records from files: our own, nginx's JSON access log, and other tools' results.

mod columns;
mod nginx;
mod sheet;
mod spelling;
mod table;

use std::collections::HashMap;

pub use columns::Mapping;
use columns::{is_foreign_duration, meaning};
use firstink_core::{FORMAT_VERSION, Field, Record};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};
use sheet::Sheet;
use table::Cell;

use crate::decode_text;

const RECENT_LINES: usize = 100_000;

/// One row of a file.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Entry {
    /// Such as "line 7".
    pub place: String,
    /// The record, which has an id, or why the row is none.
    pub record: Result<Record, String>,
}

/// Each row's unit, its number and its record, which may lack an id.
type Rows = Vec<(&'static str, usize, Result<Record, String>)>;

/// Reads a whole file. See [`FileReader`].
pub fn read_file(bytes: &[u8], name: &str, mappings: &[Mapping]) -> Result<Vec<Entry>, String> {
    let mut reader = FileReader::new(name, mappings);
    reader.survey(bytes)?;
    reader.read(bytes)
}

/// Reads a file, whose format shows in its content, in parts: all are surveyed, and then all are read.
///
/// A row without an id gets one from the file's hash and its number, so equal rows are distinct
/// requests, and reading the file again gives the same ids.
pub struct FileReader<'a> {
    name: &'a str,
    mappings: &'a [Mapping],
    hash: Sha256,
    /// `None` before the first part, and `Some(None)` for JSON.
    sheet: Option<Option<Sheet<'a>>>,
    lines_read: usize,
    log: LogReader,
}

impl<'a> FileReader<'a> {
    /// `name` becomes the tag `file` of other tools' rows.
    pub fn new(name: &'a str, mappings: &'a [Mapping]) -> Self {
        Self {
            name,
            mappings,
            hash: Sha256::new(),
            sheet: None,
            lines_read: 0,
            log: LogReader::default(),
        }
    }

    /// Whether a file that starts like this may be cut between its rows. One JSON list, or UTF-16, may not.
    pub fn is_divisible(start: &[u8]) -> bool {
        !start
            .iter()
            .take(4)
            .any(|byte| matches!(byte, 0 | 0xfe | 0xff))
            && !decode_text(start).trim_start().starts_with('[')
    }

    /// Learns the file's hash, and how it writes numbers and dates.
    pub fn survey(&mut self, part: &[u8]) -> Result<(), String> {
        self.hash.update(part);
        match &mut self.sheet {
            None => self.sheet = Some(self.first(part)?),
            Some(Some(sheet)) => sheet.survey(&decode_text(part))?,
            Some(None) => {}
        }
        Ok(())
    }

    /// The rows of the next part.
    pub fn read(&mut self, part: &[u8]) -> Result<Vec<Entry>, String> {
        let (text, hash, before) = (decode_text(part), hex(self.hash.clone()), self.lines_read);
        let rows = match &self.sheet {
            Some(Some(sheet)) => sheet.read(&text, before == 0, self.name)?,
            _ => json_rows(&text, before == 0, self.name, self.mappings)?,
        };
        self.lines_read += lines(&text).count();
        let entry = |(unit, number, record): (_, usize, Result<Record, String>)| Entry {
            place: format!("{unit} {}", before + number),
            record: record.and_then(|record| {
                finish(record, |it| {
                    if is_logged(it) {
                        self.log.id(it)
                    } else {
                        format!("{hash}-{}", before + number)
                    }
                })
            }),
        };
        Ok(rows.into_iter().map(entry).collect())
    }

    fn first(&self, part: &[u8]) -> Result<Option<Sheet<'a>>, String> {
        match part {
            [0x1f, 0x8b, ..] => Err(
                "it is compressed; unpack it, or pipe it in with zcat and name - as the file"
                    .into(),
            ),
            [b'P', b'K', 3, 4, ..] => {
                Err("it is a workbook or an archive; save the sheet as CSV".into())
            }
            _ => {
                let text = decode_text(part);
                // A log may begin with lines of an earlier format.
                let is_json = text.trim_start().starts_with('[')
                    || text.lines().any(|line| line.trim_start().starts_with('{'));
                (!is_json && !text.trim().is_empty())
                    .then(|| Sheet::new(&text, self.mappings))
                    .transpose()
            }
        }
    }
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
        finish(
            own_or_nginx(&parse(&String::from_utf8_lossy(line))?)?,
            |record| self.id(record),
        )
    }

    /// A log grows, so an id from the file's hash would store its lines again at each import. Equal
    /// lines have the same time, and so stand close together.
    fn id(&mut self, record: &Record) -> String {
        if self.seen.len() >= RECENT_LINES {
            self.seen.clear();
        }
        let hash = hex(Sha256::new_with_prefix(
            serde_json::to_vec(record).unwrap_or_default(),
        ));
        format!(
            "log-{hash}-{}",
            self.seen
                .entry(hash.clone())
                .and_modify(|count| *count += 1)
                .or_default()
        )
    }
}

fn json_rows(text: &str, is_start: bool, name: &str, mappings: &[Mapping]) -> Result<Rows, String> {
    let mut foreign = HashMap::new();
    let mut read = |json: Value| {
        // Telling what a name means takes longer than all else, and the names repeat from line to line.
        let mut is_foreign = |key: &String| match foreign.get(key) {
            Some(&is_foreign) => is_foreign,
            None => *foreign
                .entry(key.clone())
                .or_insert(is_foreign_duration(key, mappings)),
        };
        let Some(members) = json
            .as_object()
            .filter(|members| members.keys().any(&mut is_foreign))
        else {
            return own_or_nginx(&json);
        };
        let texts = members
            .iter()
            .filter(|(_, value)| !value.is_null())
            .map(|(key, value)| {
                (
                    key,
                    value
                        .as_str()
                        .map_or_else(|| value.to_string(), str::to_owned),
                )
            });
        let texts: Vec<_> = texts.collect();
        let cells = texts.iter().filter_map(|(column, text)| {
            Some(Cell {
                column,
                meaning: meaning(column, mappings)?,
                text: text.trim(),
            })
        });
        let mut record = table::record(cells, &Default::default())?;
        table::complete(&mut record, name);
        Ok(record)
    };
    Ok(match is_start.then(|| serde_json::from_str(text)) {
        Some(Ok(Value::Array(list))) => (1..)
            .zip(list)
            .map(|(number, json)| ("record", number, read(json)))
            .collect(),
        Some(Ok(json)) => vec![("record", 1, read(json))],
        Some(Err(error)) if text.trim_start().starts_with('[') => {
            return Err(format!("the list is not JSON: {error}"));
        }
        _ => {
            let lines = (1..)
                .zip(lines(text))
                .filter(|(_, line)| !line.trim().is_empty());
            lines
                .map(|(number, line)| ("line", number, parse(line).and_then(&mut read)))
                .collect()
        }
    })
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
        field.name().ends_with("_ms")
            || [Field::Outcome, Field::V, Field::Spans, Field::Rhythm].contains(&field)
    })
}

fn finish(mut record: Record, make_id: impl FnOnce(&Record) -> String) -> Result<Record, String> {
    if !has_content(&record) {
        return Err(
            "it has no duration or outcome under a name that firstink knows; --map can name one"
                .into(),
        );
    }
    if record.text(Field::Id).is_none_or(str::is_empty) {
        record.set_text(Field::Id, &make_id(&record));
    }
    record.set_number(
        Field::V,
        record.number(Field::V).unwrap_or(FORMAT_VERSION.into()),
    );
    Ok(record)
}

fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.split('\r'))
}

fn hex(hash: Sha256) -> String {
    hash.finalize()[..12]
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}
