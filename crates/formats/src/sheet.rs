//! CSV as people and their spreadsheets save it.

use std::cmp::Reverse;

use csv::{ReaderBuilder, StringRecord};

use crate::column_name::{is_same_name, normalised_name};
use crate::escape::escape_controls;

/// The header is looked for among this many rows, since titles and notes may stand above it.
const MAX_ROWS_ABOVE_HEADER: usize = 30;

const DELIMITERS: [u8; 4] = *b",;\t|";

/// Why a file is no sheet with the wanted columns.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct InvalidSheet(String);

/// One row under the header.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SheetRow {
    /// Where in the file it starts, from 1.
    pub line: usize,
    /// The wanted columns, in the order in which they were asked for. An absent cell is empty.
    pub cells: Vec<String>,
}

/// Reads the columns `required` and then `optional`. The delimiter, the header's place, case and
/// spacing, empty rows and repeated headers make no difference.
pub fn read_sheet(
    text: &str,
    required: &[&str],
    optional: &[&str],
) -> Result<Vec<SheetRow>, InvalidSheet> {
    // The error names what the row that came closest lacks.
    let mut fewest_missing = required.to_vec();
    for delimiter in DELIMITERS {
        let mut rows = rows(text, delimiter);
        for _ in 0..MAX_ROWS_ABOVE_HEADER {
            let Some((_, row)) = rows.next() else { break };
            let missing = missing_columns(&row, required);
            if missing.is_empty() {
                return Ok(read_rows_under(&row, rows, required, optional));
            }
            if missing.len() < fewest_missing.len() {
                fewest_missing = missing;
            }
        }
    }
    Err(InvalidSheet(format!(
        "no header row has the columns {}",
        fewest_missing.join(", ")
    )))
}

fn missing_columns<'a>(header: &StringRecord, names: &[&'a str]) -> Vec<&'a str> {
    let mut missing = names.to_vec();
    missing.retain(|name| column_position(header, name).is_none());
    missing
}

/// Picks the wanted cells from each row, and skips rows that repeat the header.
fn read_rows_under(
    header: &StringRecord,
    rows: impl Iterator<Item = (usize, StringRecord)>,
    required: &[&str],
    optional: &[&str],
) -> Vec<SheetRow> {
    let positions: Vec<_> = required
        .iter()
        .chain(optional)
        .map(|name| column_position(header, name))
        .collect();
    let mut sheet_rows = Vec::new();
    for (line, row) in rows {
        let cells = positions.iter().map(|&position| cell_at(&row, position));
        let repeats_header = required
            .iter()
            .zip(cells.clone())
            .all(|(name, cell)| is_same_name(name, cell));
        if !repeats_header {
            let cells = cells.map(plain_cell).collect();
            sheet_rows.push(SheetRow { line, cells });
        }
    }
    sheet_rows
}

/// The cell is empty if the sheet lacks the column, or if the row is too short.
fn cell_at(row: &StringRecord, position: Option<usize>) -> &str {
    position
        .and_then(|position| row.get(position))
        .unwrap_or_default()
}

/// The rows that are not empty, each with its line.
fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = (usize, StringRecord)> {
    let bytes = text.as_bytes();
    let reader = ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(bytes);
    let mut line = 1;
    let mut counted_bytes = 0;
    // Text in memory, in rows of any length, cannot fail to be read.
    reader
        .into_records()
        .flatten()
        .filter(|row| row.iter().any(|cell| !cell.trim().is_empty()))
        .map(move |row| {
            // The reader's own line count goes wrong after a CR and after empty lines, so the line
            // breaks are counted here, up to the row's first byte that is not one.
            let start = row
                .position()
                .map_or(counted_bytes, |position| position.byte() as usize);
            while counted_bytes < start || matches!(bytes.get(counted_bytes), Some(b'\r' | b'\n')) {
                if starts_with_line_break(&bytes[counted_bytes..]) {
                    line += 1;
                }
                counted_bytes += 1;
            }
            (line, row)
        })
}

/// CR LF is one line break, which counts at its LF.
fn starts_with_line_break(bytes: &[u8]) -> bool {
    matches!(bytes, [b'\n' | b'\r', ..]) && !bytes.starts_with(b"\r\n")
}

fn column_position(header: &StringRecord, name: &str) -> Option<usize> {
    let name = normalised_name(name);
    header.iter().position(|cell| normalised_name(cell) == name)
}

/// The names in the first row that has the most known ones, whatever the delimiter.
pub(crate) fn best_header(text: &str, is_known: impl Fn(&str) -> bool) -> Vec<String> {
    let candidates = DELIMITERS
        .iter()
        .flat_map(|&delimiter| rows(text, delimiter).take(MAX_ROWS_ABOVE_HEADER))
        .map(|(_, row)| row);
    let count_known = |row: &StringRecord| row.iter().filter(|cell| is_known(cell)).count();
    // Of equally good rows, `min_by_key` takes the first, whereas `max_by_key` would take the last.
    let Some(best) = candidates.min_by_key(|row| Reverse(count_known(row))) else {
        return Vec::new();
    };
    best.iter()
        .filter(|name| !normalised_name(name).is_empty())
        .map(|name| name.trim().to_owned())
        .collect()
}

/// Puts an apostrophe before text that a spreadsheet would run as a formula. Text that starts with
/// an apostrophe gets one too, so that removing the first one always gives the text back.
///
/// Text with a control character is written as an apostrophe and a JSON string, which [`read_sheet`] reads back.
pub fn text_cell(text: &str) -> String {
    if has_controls(text) {
        return format!("'{}", escape_controls(&serde_json::json!(text).to_string()));
    }
    let is_risky =
        text.starts_with(['\t', '\r', '\'']) || text.trim_start().starts_with(['=', '+', '-', '@']);
    if is_risky {
        format!("'{text}")
    } else {
        text.to_owned()
    }
}

fn has_controls(text: &str) -> bool {
    escape_controls(text) != text
}

/// Undoes [`text_cell`].
fn plain_cell(cell: &str) -> String {
    let Some(text) = cell.strip_prefix('\'') else {
        return cell.trim().into();
    };
    match serde_json::from_str::<String>(text) {
        Ok(unescaped) if has_controls(&unescaped) => unescaped,
        _ => text.into(),
    }
}
