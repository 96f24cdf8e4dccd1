//! Rows of cells under known columns, from a sheet or from flat JSON.

use firstink_core::{Field, Kind, Outcome, Record, Value};

use super::columns::{Meaning, holds_json};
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
    pub text: &'a str,
}

impl Cell<'_> {
    pub fn show_to(&self, spelling: &mut Spelling) {
        match self.meaning {
            Meaning::Field(Field::Time | Field::Received, _) => spelling.see_moment(self.text),
            Meaning::Field(field, _) if field.is_numeric() => spelling.see_number(self.text),
            _ => {}
        }
    }
}

pub fn record<'a>(
    cells: impl Iterator<Item = Cell<'a>>,
    spelling: &Spelling,
) -> Result<Record, String> {
    let (mut record, mut has_failed) = (Record::default(), false);
    for (
        index,
        Cell {
            column,
            meaning,
            text,
        },
    ) in cells.filter(|cell| !cell.text.is_empty()).enumerate()
    {
        if index == 0 && SUMMARIES.contains(&text.trim_end_matches(':').to_lowercase().as_str()) {
            return Err("it sums up other rows, and is no request".into());
        }
        match meaning {
            Meaning::Field(field, _) if field.kind() != Kind::Text && is_blank(text) => {}
            Meaning::Field(field, factor) => record.set(
                field,
                value(field, factor, text, spelling)
                    .map_err(|cause| format!("`{column}` {cause}"))?,
            ),
            Meaning::Tag(name) => record.set_entry(Field::Tags, name, text),
            Meaning::Success => {
                has_failed |= !truth(text).ok_or(format!("`{column}` must be true or false"))?
            }
            Meaning::Failure
                if is_blank(text) || text == "0" || text.eq_ignore_ascii_case("false") => {}
            // A message may quote a prompt or a key, so only a status is taken from it.
            Meaning::Failure => {
                has_failed = true;
                let statuses = text
                    .split(|c: char| !c.is_ascii_alphanumeric() && c != '-')
                    .take(4)
                    .filter_map(|word| word.parse().ok());
                record.measure(
                    Field::Status,
                    statuses
                        .into_iter()
                        .find(|status| (400.0..600.0).contains(status)),
                );
            }
        }
    }
    if has_failed {
        record.set_text(Field::Outcome, Outcome::Error.name());
    }
    Ok(record)
}

fn value(field: Field, factor: f64, text: &str, spelling: &Spelling) -> Result<Value, String> {
    let json = match field {
        Field::Time | Field::Received => spelling.moment(text)?.into(),
        Field::Outcome | Field::Vantage => text.to_lowercase().into(),
        _ if holds_json(field) => serde_json::from_str(text).map_err(|_| "is not JSON")?,
        _ if field.is_numeric() => {
            let (number, unit) = spelling.number(text, field.kind() == Kind::Count)?;
            (number
                * unit
                    .filter(|_| field.name().ends_with("_ms"))
                    .unwrap_or(factor))
            .into()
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
