//! Rows of cells under known columns, from a sheet or from JSON.

use std::borrow::Cow;

use firstink_core::{Field, Kind, Outcome, Record, Value};

use super::Mapping;
use super::columns::{Meaning, holds_json};
use super::row::Row;
use super::spelling::{Spelling, is_blank, truth};

const SUMMARIES: [&str; 8] = [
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
    /// `None` if the row has no value there.
    pub fn of(row: Row, column: &'a str, meaning: Meaning) -> Option<Self> {
        Some(Self {
            column,
            meaning,
            text: row.text(column)?.into(),
        })
    }

    pub fn show_to(&self, spelling: &mut Spelling) {
        match self.meaning {
            Meaning::Field(Field::Time | Field::Received, _) => spelling.see_moment(&self.text),
            Meaning::Field(field, _) if field.is_numeric() => spelling.see_number(&self.text),
            _ => {}
        }
    }

    /// An error says what is wrong with the cell, without its column's name.
    fn write_to(&self, record: &mut Record, spelling: &Spelling) -> Result<Verdict, String> {
        let text = &*self.text;
        match self.meaning {
            Meaning::Field(field, _) if field.kind() != Kind::Text && is_blank(text) => {}
            // Other tools have a column of this name too, which holds a list or words.
            Meaning::Field(Field::Tags, _) => {
                if let Ok(tags) = value(Field::Tags, 1.0, text, spelling) {
                    record.set(Field::Tags, tags);
                }
            }
            Meaning::Field(Field::Status, _) if truth(text).is_some() && text.len() > 1 => {
                return Verdict::of_success(text);
            }
            Meaning::Field(field, factor) => {
                record.set(field, value(field, factor, text, spelling)?)
            }
            Meaning::Tag(name) => record.set_entry(Field::Tags, name, text),
            Meaning::Success => return Verdict::of_success(text),
            // It may have been a dash, for "none".
            Meaning::Failure if text == "\u{fffd}" => return Err("is garbled".into()),
            Meaning::Failure if tells_no_failure(text) => {}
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
        match truth(text) {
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

/// Where two cells have one meaning, the later one counts.
pub fn record(mut cells: Vec<Cell>, spelling: &Spelling) -> Result<Record, String> {
    cells.retain(|cell| !cell.text.is_empty());
    if cells.first().is_some_and(|cell| is_summary(&cell.text)) {
        return Err("it sums up other rows, and is no request".into());
    }
    let mut record = Record::default();
    let mut has_failed = false;
    for cell in cells {
        let verdict = cell.write_to(&mut record, spelling);
        let verdict = verdict.map_err(|cause| format!("`{}` {cause}", cell.column))?;
        has_failed |= verdict == Verdict::Failed;
    }
    if has_failed {
        record.set_text(Field::Outcome, Outcome::Error.name());
    }
    if record.get(Field::V).is_none() {
        find_silent_failure(&mut record);
    }
    Ok(record)
}

fn is_summary(text: &str) -> bool {
    SUMMARIES.contains(&text.trim_end_matches(':').to_lowercase().as_str())
}

fn tells_no_failure(text: &str) -> bool {
    is_blank(text) || matches!(text, "0" | "{}" | "[]") || text.eq_ignore_ascii_case("false")
}

/// A message may quote a prompt or a key, so only a status is taken from it.
fn status_in(message: &str) -> Option<f64> {
    let words = message.split(|c: char| !c.is_ascii_alphanumeric() && c != '-');
    let mut numbers = words.take(4).filter_map(|word| word.parse().ok());
    numbers.find(|status| (400.0..600.0).contains(status))
}

/// Other tools write a time of zero where no token came, and some tell of a failure only by its status.
fn find_silent_failure(record: &mut Record) {
    let has_no_token = record.number(Field::FirstTokenMs) == Some(0.0);
    for field in [Field::FirstTokenMs, Field::FirstContentMs] {
        if record.number(field) == Some(0.0) {
            record.set_missing(field, "zero");
        }
    }
    let is_empty = has_no_token && record.number(Field::OutputTokens) == Some(0.0);
    let is_refused = record.number(Field::Status) >= Some(400.0);
    if (is_empty || is_refused) && record.get(Field::Outcome).is_none() {
        record.set_text(Field::Outcome, Outcome::Error.name());
    }
}

fn value(field: Field, factor: f64, text: &str, spelling: &Spelling) -> Result<Value, String> {
    let json = match field {
        Field::Time | Field::Received => spelling.moment(text)?.into(),
        Field::Outcome | Field::Vantage => text.to_lowercase().into(),
        _ if holds_json(field) => serde_json::from_str(text).map_err(|_| "is not JSON")?,
        _ if field.is_numeric() => {
            let (number, unit) = spelling.number(text, field.kind() == Kind::Count)?;
            let unit = unit.filter(|_| field.name().ends_with("_ms"));
            (number * unit.unwrap_or(factor)).into()
        }
        _ => text.into(),
    };
    Value::from_json(field, &json).map_err(|error| format!("cannot be used: {error}"))
}

/// Another tool's row says less than a record does.
pub fn complete(record: &mut Record, file: &str) {
    for (field, usual) in [
        (Field::Vantage, "probe"),
        (Field::Outcome, Outcome::Completed.name()),
    ] {
        if record.get(field).is_none() {
            record.set_text(field, usual);
        }
    }
    record.set_entry(Field::Tags, "file", file);
    let figures = [
        Field::OutputTokens,
        Field::FirstTokenMs,
        Field::TotalMs,
        Field::TokensPerS,
    ]
    .map(|field| record.number(field));
    if let [Some(tokens @ 2.0..), Some(first_ms), Some(total_ms), None] = figures {
        record.measure(
            Field::TokensPerS,
            (total_ms > first_ms).then(|| (tokens - 1.0) * 1000.0 / (total_ms - first_ms)),
        );
    }
}
