//! CSV as people and their spreadsheets save it.

use std::cmp::Reverse;

use csv::{ReaderBuilder, StringRecord};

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
    let mut fewest_lacking = required.to_vec();
    for delimiter in DELIMITERS {
        let mut rows = rows(text, delimiter);
        let header = rows
            .by_ref()
            .take(MAX_ROWS_ABOVE_HEADER)
            .find_map(|(_, row)| {
                let lacking: Vec<_> = required
                    .iter()
                    .copied()
                    .filter(|name| column(&row, name).is_none())
                    .collect();
                if lacking.len() < fewest_lacking.len() {
                    fewest_lacking = lacking;
                }
                fewest_lacking.is_empty().then_some(row)
            });
        let Some(header) = header else { continue };
        let columns: Vec<_> = required
            .iter()
            .chain(optional)
            .map(|name| column(&header, name))
            .collect();
        let is_header = |row: &StringRecord| {
            required.iter().zip(&columns).all(|(name, at)| {
                at.and_then(|at| row.get(at))
                    .is_some_and(|cell| letters(cell) == letters(name))
            })
        };
        let pick = |(line, row): (usize, StringRecord)| {
            let cells = columns.iter().map(|at| {
                at.and_then(|at| row.get(at))
                    .map(plain_cell)
                    .unwrap_or_default()
            });
            SheetRow {
                line,
                cells: cells.collect(),
            }
        };
        return Ok(rows.filter(|(_, row)| !is_header(row)).map(pick).collect());
    }
    Err(InvalidSheet(format!(
        "no header row has the columns {}",
        fewest_lacking.join(", ")
    )))
}

/// The rows that are not empty, each with its line.
fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = (usize, StringRecord)> {
    let bytes = text.as_bytes();
    let reader = ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(bytes);
    let (mut line, mut counted) = (1, 0);
    // Text in memory, in rows of any length, cannot fail to be read.
    reader
        .into_records()
        .flatten()
        .filter(|row| row.iter().any(|cell| !cell.trim().is_empty()))
        .map(move |row| {
            // The reader's own count goes wrong after CR and after empty lines.
            let start = row
                .position()
                .map_or(counted, |position| position.byte() as usize);
            while counted < start || matches!(bytes.get(counted), Some(b'\r' | b'\n')) {
                line += usize::from(
                    matches!(bytes[counted..], [b'\n', ..] | [b'\r', ..])
                        && !bytes[counted..].starts_with(b"\r\n"),
                );
                counted += 1;
            }
            (line, row)
        })
}

fn column(header: &StringRecord, name: &str) -> Option<usize> {
    let name = letters(name);
    header.iter().position(|cell| letters(cell) == name)
}

/// What is left of a column's name without its case, spaces and marks.
pub(crate) fn letters(name: &str) -> String {
    each_letter(name).collect()
}

/// Whether two names differ at most in case, spaces and marks.
pub(crate) fn has_same_letters(one: &str, other: &str) -> bool {
    each_letter(one).eq(each_letter(other))
}

fn each_letter(name: &str) -> impl Iterator<Item = char> {
    let letters = name.chars().filter(|letter| letter.is_alphanumeric());
    letters.flat_map(char::to_lowercase)
}

/// The names in the first row that has the most known ones, whatever the delimiter.
pub(crate) fn best_header(text: &str, is_known: impl Fn(&str) -> bool) -> Vec<String> {
    let candidates = DELIMITERS
        .iter()
        .flat_map(|&delimiter| rows(text, delimiter).take(MAX_ROWS_ABOVE_HEADER))
        .map(|(_, row)| row);
    let count_known = |row: &StringRecord| row.iter().filter(|cell| is_known(cell)).count();
    let best = candidates.min_by_key(|row| Reverse(count_known(row)));
    let names = best
        .iter()
        .flatten()
        .filter(|name| !letters(name).is_empty());
    names.map(|name| name.trim().to_owned()).collect()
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
    format!("{}{text}", if is_risky { "'" } else { "" })
}

fn has_controls(text: &str) -> bool {
    escape_controls(text) != text
}

fn plain_cell(cell: &str) -> String {
    let Some(text) = cell.strip_prefix('\'') else {
        return cell.trim().into();
    };
    let unescaped = serde_json::from_str::<String>(text).ok();
    unescaped
        .filter(|it| has_controls(it))
        .unwrap_or_else(|| text.into())
}
