//! Recognises a file's format from its content, and reads its rows.

use firstink_core::Record;
use sha2::{Digest, Sha256};

use super::csv_file::CsvFile;
use super::documents;
use super::error::{BadBytes, Cause, ImportError};
use super::finish::{finish, short_hex};
use super::json_file::JsonFile;
use super::log::{self, LogReader};
use super::mapping::Mapping;
use super::part::{ParsedRow, PartPosition};
use crate::file_text::{FileText, lines};

/// One row of a file.
#[derive(Debug, PartialEq)]
#[non_exhaustive]
pub struct Entry {
    /// Where the row stands, such as "line 7".
    pub place: String,
    /// The record, which has an id, or the reason why the row cannot be one.
    pub record: Result<Record, ImportError>,
}

/// Reads a whole file. See [`FileReader`].
pub fn read_file(
    file: &FileText,
    name: &str,
    mappings: &[Mapping],
) -> Result<Vec<Entry>, ImportError> {
    let mut reader = FileReader::new(name, mappings);
    reader.scan(file.text.as_bytes(), file)?;
    reader.read(file)
}

/// Reads a file in parts, and in two passes. Give every part to [`scan`](Self::scan), and then give
/// every part to [`read`](Self::read).
///
/// A row without an id gets one from the file's hash and its number, so equal rows are distinct
/// requests, and reading the file again gives the same ids.
pub struct FileReader<'a> {
    name: &'a str,
    mappings: &'a [Mapping],
    hash: Sha256,
    /// The format is `None` until a part has shown it.
    format: Option<Format<'a>>,
    lines_read: usize,
    log: LogReader,
}

enum Format<'a> {
    Csv(CsvFile<'a>),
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
    pub fn can_be_split(start: &str) -> bool {
        !documents::spans_lines(start)
    }

    /// The first pass. It adds `bytes` to the file's hash, and learns from their text the format
    /// and how the file writes numbers and dates.
    pub fn scan(&mut self, bytes: &[u8], part: &FileText) -> Result<(), ImportError> {
        self.hash.update(bytes);
        match &mut self.format {
            None if part.text.trim().is_empty() => {}
            None => self.format = Some(self.recognise(part)?),
            Some(Format::Csv(csv)) => csv.scan(&part.text).map_err(Cause::Other)?,
            Some(Format::Json(_)) => {}
        }
        Ok(())
    }

    /// The second pass. It returns the rows of the next part.
    pub fn read(&mut self, part: &FileText) -> Result<Vec<Entry>, ImportError> {
        let position = if self.lines_read == 0 {
            PartPosition::First
        } else {
            PartPosition::Later
        };
        let rows = match &self.format {
            Some(Format::Csv(csv)) => csv.read(&part.text, position, self.name),
            Some(Format::Json(json)) => json.read(&part.text, position, self.name),
            None => Ok(Vec::new()),
        };
        let rows = rows.map_err(Cause::Other)?;
        let hash = short_hex(self.hash.clone());
        let entries = rows
            .into_iter()
            .map(|row| self.entry(row, part, &hash))
            .collect();
        self.lines_read += lines(&part.text).count();
        Ok(entries)
    }

    fn recognise(&self, part: &FileText) -> Result<Format<'a>, ImportError> {
        refuse_binary(&part.text)?;
        self.recognise_text(part).map_err(|cause| ImportError {
            cause,
            bad_bytes: part.first_garbled_line().map(BadBytes::InLine),
        })
    }

    fn recognise_text(&self, part: &FileText) -> Result<Format<'a>, Cause> {
        let text = &*part.text;
        if text.trim_start().starts_with(['[', '{']) {
            return JsonFile::new(text, self.mappings).map(Format::Json);
        }
        // CSV is tried first, because a sheet's quoted cell may hold lines of JSON.
        let csv = CsvFile::new(part, self.mappings);
        // A JSON log may begin with lines in the format that it had before.
        if csv.is_err() && lines(text).any(|line| line.trim_start().starts_with('{')) {
            return JsonFile::new(text, self.mappings).map(Format::Json);
        }
        csv.map(Format::Csv)
    }

    fn entry(&mut self, row: ParsedRow, part: &FileText, hash: &str) -> Entry {
        let number = self.lines_read + row.number;
        let place = match row.request {
            Some(request) => format!("{} {number}, request {request}", row.unit),
            None => format!("{} {number}", row.unit),
        };
        let make_id = |record: &Record| {
            if log::is_from_server_log(record) {
                return self.log.id(record);
            }
            match row.request {
                Some(request) => format!("{hash}-{number}-{request}"),
                None => format!("{hash}-{number}"),
            }
        };
        let record = match row.record {
            Ok(record) => finish(record, part, make_id),
            Err(words) => Err(Cause::Other(words)),
        };
        let bad_bytes = part.has_bad_bytes.then_some(BadBytes::Somewhere);
        Entry {
            place,
            record: record.map_err(|cause| ImportError { cause, bad_bytes }),
        }
    }
}

fn refuse_binary(text: &str) -> Result<(), Cause> {
    // The second byte of gzip's magic number is not UTF-8, so it was decoded as U+FFFD.
    const GZIP_START: &str = "\u{1f}\u{fffd}";
    const ZIP_START: &str = "PK\u{3}\u{4}";
    if text.starts_with(GZIP_START) {
        Err(Cause::Compressed)
    } else if text.starts_with(ZIP_START) {
        let words = "it is a workbook or an archive; save the sheet as CSV";
        Err(Cause::Other(words.into()))
    } else if text.chars().take(4).any(|character| character == '\0') {
        Err(Cause::ZeroBytes)
    } else {
        Ok(())
    }
}
