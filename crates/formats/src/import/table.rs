//! Makes a record from a row of cells whose columns have known meanings, be it from CSV or from JSON.

use std::borrow::Cow;

use firstink_core::{Field, Kind, Outcome, Record, Value};

use super::columns::Meaning;
use super::locale::{Locale, NumberKind};
use super::mapping::Mapping;
use super::row::Row;
use super::words::{is_blank, parse_bool};

/// A row that starts with one of these words sums up other rows.
const SUMMARY_LABELS: [&str; 8] = [
    "total",
    "totals",
    "grand total",
    "sum",
    "average",
    "mean",
    "median",
    "合计",
];

/// One cell, with the name and the meaning of its column.
pub struct Cell<'a> {
    pub column: &'a str,
    pub meaning: Meaning,
    pub text: Cow<'a, str>,
}

impl<'a> Cell<'a> {
    /// Returns `None` if the row has no value in this column.
    pub fn of(row: Row, column: &'a str, meaning: Meaning) -> Option<Self> {
        Some(Self {
            column,
            meaning,
            text: row.text(column)?.into(),
        })
    }

    pub fn update_locale(&self, locale: &mut Locale) {
        match self.meaning {
            Meaning::Field(Field::Time | Field::Received, _) => {
                locale.observe_timestamp(&self.text)
            }
            Meaning::Field(field, _) if field.is_numeric() => locale.observe_number(&self.text),
            _ => {}
        }
    }

    /// An error says what is wrong with the cell, without its column's name.
    fn write_to(&self, record: &mut Record, locale: &Locale) -> Result<Verdict, String> {
        let text = &*self.text;
        match self.meaning {
            Meaning::Field(field, _) if field.kind() != Kind::Text && is_blank(text) => {}
            // Other tools have a column of this name too, which holds a list or words.
            Meaning::Field(Field::Tags, _) => {
                if let Ok(tags) = parse_value(Field::Tags, 1.0, text, locale) {
                    record.set(Field::Tags, tags);
                }
            }
            // A status may be a word such as `ok`. `0` and `1` are left to be read as numbers.
            Meaning::Field(Field::Status, _) if parse_bool(text).is_some() && text.len() > 1 => {
                return Verdict::of_success(text);
            }
            Meaning::Field(field, factor) => {
                record.set(field, parse_value(field, factor, text, locale)?)
            }
            Meaning::Tag(name) => record.set_entry(Field::Tags, name, text),
            Meaning::Success => return Verdict::of_success(text),
            // The lost character may have been a dash, which means that nothing failed.
            Meaning::Failure if text == "\u{fffd}" => return Err("is garbled".into()),
            Meaning::Failure if means_no_failure(text) => {}
            Meaning::Failure => {
                record.measure(Field::Status, status_in(text));
                return Ok(Verdict::Failed);
            }
        }
        Ok(Verdict::NotFailed)
    }
}

/// What a cell says of its request.
#[derive(PartialEq)]
enum Verdict {
    Failed,
    NotFailed,
}

impl Verdict {
    fn of_success(text: &str) -> Result<Self, String> {
        match parse_bool(text) {
            Some(true) => Ok(Self::NotFailed),
            Some(false) => Ok(Self::Failed),
            None => Err("must be true or false".into()),
        }
    }
}

/// The cells that mappings such as `timing.first` name.
pub fn nested_cells<'a>(row: Row, mappings: &'a [Mapping]) -> Vec<Cell<'a>> {
    let nested = mappings.iter().filter(|mapping| mapping.is_nested());
    nested
        .filter_map(|mapping| Cell::of(row, &mapping.column, mapping.meaning))
        .collect()
}

/// Makes a record from the cells of one row. Where two cells have one meaning, the later one counts.
pub fn record(mut cells: Vec<Cell>, locale: &Locale) -> Result<Record, String> {
    cells.retain(|cell| !cell.text.is_empty());
    if cells.first().is_some_and(|cell| is_summary(&cell.text)) {
        return Err("it sums up other rows, and is no request".into());
    }
    let mut record = Record::default();
    let mut has_failed = false;
    for cell in cells {
        let verdict = cell.write_to(&mut record, locale);
        let verdict = verdict.map_err(|cause| format!("`{}` {cause}", cell.column))?;
        has_failed |= verdict == Verdict::Failed;
    }
    if has_failed {
        record.set_text(Field::Outcome, Outcome::Error.name());
    }
    if record.get(Field::V).is_none() {
        detect_silent_failure(&mut record);
    }
    Ok(record)
}

fn is_summary(text: &str) -> bool {
    SUMMARY_LABELS.contains(&text.trim_end_matches(':').to_lowercase().as_str())
}

fn means_no_failure(text: &str) -> bool {
    is_blank(text) || matches!(text, "0" | "{}" | "[]") || text.eq_ignore_ascii_case("false")
}

/// A message may quote a prompt or a key, so only a status is taken from it.
fn status_in(message: &str) -> Option<f64> {
    let words = message.split(|c: char| !c.is_ascii_alphanumeric() && c != '-');
    let mut numbers = words.take(4).filter_map(|word| word.parse().ok());
    numbers.find(|status| (400.0..600.0).contains(status))
}

/// Other tools write a time of zero where no token came, and some tell of a failure only by its status.
fn detect_silent_failure(record: &mut Record) {
    let has_no_token = record.number(Field::FirstTokenMs) == Some(0.0);
    for field in [Field::FirstTokenMs, Field::FirstContentMs] {
        if record.number(field) == Some(0.0) {
            record.set_missing(field, "zero");
        }
    }
    let is_empty = has_no_token && record.number(Field::OutputTokens) == Some(0.0);
    let is_refused = record
        .number(Field::Status)
        .is_some_and(|status| status >= 400.0);
    if (is_empty || is_refused) && record.get(Field::Outcome).is_none() {
        record.set_text(Field::Outcome, Outcome::Error.name());
    }
}

fn parse_value(field: Field, factor: f64, text: &str, locale: &Locale) -> Result<Value, String> {
    let json = match field {
        Field::Time | Field::Received => locale.timestamp(text)?.into(),
        Field::Outcome | Field::Vantage => text.to_lowercase().into(),
        _ if matches!(field.kind(), Kind::Map | Kind::Rhythm | Kind::Spans) => {
            serde_json::from_str(text).map_err(|_| "is not JSON")?
        }
        _ if field.is_numeric() => {
            let kind = match field.kind() {
                Kind::Count => NumberKind::Count,
                _ => NumberKind::Decimal,
            };
            let quantity = locale.number(text, kind)?;
            // A unit in the cell outranks that of its column.
            let factor = match quantity.unit_ms {
                Some(unit_ms) if field.name().ends_with("_ms") => unit_ms,
                _ => factor,
            };
            (quantity.number * factor).into()
        }
        _ => text.into(),
    };
    Value::from_json(field, &json).map_err(|error| format!("cannot be used: {error}"))
}

/// Fills in what another tool's row leaves unsaid: its vantage, its outcome, its file and its rate.
pub fn complete(record: &mut Record, file_name: &str) {
    if record.get(Field::Vantage).is_none() {
        record.set_text(Field::Vantage, "probe");
    }
    if record.get(Field::Outcome).is_none() {
        record.set_text(Field::Outcome, Outcome::Completed.name());
    }
    record.set_entry(Field::Tags, "file", file_name);
    if record.number(Field::TokensPerS).is_none() {
        record.measure(Field::TokensPerS, tokens_per_s(record));
    }
}

fn tokens_per_s(record: &Record) -> Option<f64> {
    let tokens = record.number(Field::OutputTokens)?;
    let first_ms = record.number(Field::FirstTokenMs)?;
    let total_ms = record.number(Field::TotalMs)?;
    if tokens < 2.0 || total_ms <= first_ms {
        return None;
    }
    Some((tokens - 1.0) * 1000.0 / (total_ms - first_ms))
}
