//! Records from files: our own, nginx's JSON access log, and other tools' results.

mod columns;
mod documents;
mod json;
mod labels;
mod layout;
mod log;
mod nginx;
mod row;
mod sheet;
mod spelling;
mod table;
mod tools;

pub use columns::{InvalidMapping, Mapping};
use firstink_core::{FORMAT_VERSION, Field, Record};
use json::JsonFile;
pub use log::LogReader;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use sheet::Sheet;

use crate::FileText;
use crate::file_text::lines;

const NO_FORMAT: &str = "it fits no format that firstink reads. Name the column or key that holds \
    a duration with --map first_token_ms=COLUMN";

const ENCODING_ADVICE: &str =
    "Save the file as UTF-8, or name its encoding, as in --encoding windows-1252";

/// One row of a file.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Entry {
    /// Such as "line 7".
    pub place: String,
    /// The record, which has an id, or why the row is none.
    pub record: Result<Record, String>,
}

/// One row of a part of a file. Its record may lack an id.
struct Found {
    /// "line", or "record" for an entry of a JSON list.
    unit: &'static str,
    /// Counts from 1 in each part.
    number: usize,
    /// Which request it is, from 1, where one JSON document holds many.
    request: Option<usize>,
    record: Result<Record, String>,
}

/// Reads a whole file. See [`FileReader`].
pub fn read_file(file: &FileText, name: &str, mappings: &[Mapping]) -> Result<Vec<Entry>, String> {
    let mut reader = FileReader::new(name, mappings);
    reader.survey(file.text.as_bytes(), file)?;
    reader.read(file)
}

/// Reads a file, whose format shows in its content, in parts: all are surveyed, and then all are read.
///
/// A row without an id gets one from the file's hash and its number, so equal rows are distinct
/// requests, and reading the file again gives the same ids.
pub struct FileReader<'a> {
    name: &'a str,
    mappings: &'a [Mapping],
    hash: Sha256,
    /// `None` until a part has shown it.
    format: Option<Format<'a>>,
    lines_read: usize,
    log: LogReader,
}

enum Format<'a> {
    Sheet(Sheet<'a>),
    Json(JsonFile<'a>),
}

impl<'a> FileReader<'a> {
    /// `name` becomes the tag `file` of other tools' rows.
    pub fn new(name: &'a str, mappings: &'a [Mapping]) -> Self {
        Self {
            name,
            mappings,
            hash: Sha256::new(),
            format: None,
            lines_read: 0,
            log: LogReader::default(),
        }
    }

    /// Whether a file that starts like this may be cut between its lines. JSON that spans lines may not.
    pub fn is_divisible(start: &str) -> bool {
        !documents::span_lines(start)
    }

    /// Learns the file's hash from `bytes`, and from their text its format and how it writes numbers and dates.
    pub fn survey(&mut self, bytes: &[u8], part: &FileText) -> Result<(), String> {
        self.hash.update(bytes);
        match &mut self.format {
            None if part.text.trim().is_empty() => {}
            None => self.format = Some(self.recognise(part)?),
            Some(Format::Sheet(sheet)) => sheet.survey(&part.text)?,
            Some(Format::Json(_)) => {}
        }
        Ok(())
    }

    /// The rows of the next part.
    pub fn read(&mut self, part: &FileText) -> Result<Vec<Entry>, String> {
        let is_start = self.lines_read == 0;
        let rows = match &self.format {
            Some(Format::Sheet(sheet)) => sheet.read(&part.text, is_start, self.name)?,
            Some(Format::Json(json)) => json.read(&part.text, is_start, self.name)?,
            None => Vec::new(),
        };
        let hash = hex(self.hash.clone());
        let entries = rows.into_iter().map(|row| self.entry(row, part, &hash));
        let entries = entries.collect();
        self.lines_read += lines(&part.text).count();
        Ok(entries)
    }

    fn recognise(&self, part: &FileText) -> Result<Format<'a>, String> {
        let text = &*part.text;
        refuse_binary(text)?;
        let as_json = || JsonFile::new(text, self.mappings).map(Format::Json);
        let is_json_line = |line: &str| line.trim_start().starts_with('{');
        let format = if text.trim_start().starts_with(['[', '{']) {
            as_json()
        } else {
            // A sheet's quoted cell may hold lines of JSON, so a header decides.
            match Sheet::new(part, self.mappings) {
                // A log may begin with lines of an earlier format.
                Err(_) if lines(text).any(is_json_line) => as_json(),
                sheet => sheet.map(Format::Sheet),
            }
        };
        format.map_err(|cause| match part.first_garbled_line() {
            Some(line) => format!("{cause}. Line {line} is garbled. {ENCODING_ADVICE}"),
            None => cause,
        })
    }

    fn entry(&mut self, row: Found, part: &FileText, hash: &str) -> Entry {
        let number = self.lines_read + row.number;
        let make_id = |record: &Record| match row.request {
            _ if log::is_logged(record) => self.log.id(record),
            Some(request) => format!("{hash}-{number}-{request}"),
            None => format!("{hash}-{number}"),
        };
        let record = row.record.and_then(|record| finish(record, part, make_id));
        Entry {
            place: match row.request {
                Some(request) => format!("{} {number}, request {request}", row.unit),
                None => format!("{} {number}", row.unit),
            },
            record: record.map_err(|cause| match part.has_bad_bytes {
                true => format!("{cause}. {ENCODING_ADVICE}"),
                false => cause,
            }),
        }
    }
}

fn refuse_binary(text: &str) -> Result<(), String> {
    // The second byte of gzip's magic number is no UTF-8.
    if text.starts_with("\u{1f}\u{fffd}") {
        Err("it is compressed; unpack it, or pipe it in with zcat and name - as the file".into())
    } else if text.starts_with("PK\u{3}\u{4}") {
        Err("it is a workbook or an archive; save the sheet as CSV".into())
    } else if text.chars().take(4).any(|character| character == '\0') {
        let cause = "line 1 holds zero bytes, as UTF-16 does. Save the file as UTF-8, \
            or name its encoding, as in --encoding utf-16le";
        Err(cause.into())
    } else {
        Ok(())
    }
}

/// Whether a row that has this field is a record, and no stray line.
fn is_content(field: Field) -> bool {
    field.name().ends_with("_ms")
        || [Field::Outcome, Field::V, Field::Spans, Field::Rhythm].contains(&field)
}

fn has_content(record: &Record) -> bool {
    let mut fields = record.iter().map(|(field, _)| field);
    fields.any(|field| is_content(field) || field == Field::Missing)
}

/// Checks a record that was read from `source`, and gives it what every record has.
fn finish(
    mut record: Record,
    source: &FileText,
    make_id: impl FnOnce(&Record) -> String,
) -> Result<Record, String> {
    if !has_content(&record) {
        return Err(
            "it has no duration or outcome under a name that firstink knows; --map can name one"
                .into(),
        );
    }
    labels::clean(&mut record, source)?;
    if record.text(Field::Id).is_none_or(str::is_empty) {
        record.set_text(Field::Id, &make_id(&record));
    }
    if record.get(Field::V).is_none() {
        record.set_number(Field::V, FORMAT_VERSION.into());
    }
    Ok(record)
}

fn hex(hash: Sha256) -> String {
    hash.finalize()[..12]
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}
