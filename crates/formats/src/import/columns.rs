//! What the columns of a sheet mean: our own fields, and those of the tools that people have results from.

use std::collections::HashMap;
use std::str::FromStr;
use std::sync::LazyLock;

use firstink_core::{Field, Kind};

use crate::sheet::{has_same_letters, letters};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Meaning {
    /// A number is multiplied by the factor.
    Field(Field, f64),
    Tag(&'static str),
    Success,
    /// Empty unless the request failed.
    Failure,
}

const FOREIGN: &[(&str, Meaning)] = &[
    // A plain sheet.
    ("ttft_ms", Meaning::Field(Field::FirstTokenMs, 1.0)),
    ("e2e_ms", Meaning::Field(Field::TotalMs, 1.0)),
    ("e2e_s", Meaning::Field(Field::TotalMs, 1e3)),
    ("timestamp", Meaning::Field(Field::Time, 1.0)),
    ("date", Meaning::Field(Field::Time, 1.0)),
    ("success", Meaning::Success),
    // LLMPerf.
    ("ttft_s", Meaning::Field(Field::FirstTokenMs, 1e3)),
    ("end_to_end_latency_s", Meaning::Field(Field::TotalMs, 1e3)),
    (
        "number_input_tokens",
        Meaning::Field(Field::InputTokens, 1.0),
    ),
    (
        "number_output_tokens",
        Meaning::Field(Field::OutputTokens, 1.0),
    ),
    ("error_code", Meaning::Failure),
    // The coding-agent harness. Its first chunk is the first one with output.
    (
        "ttft_first_chunk_s",
        Meaning::Field(Field::FirstTokenMs, 1e3),
    ),
    ("ttft_content_s", Meaning::Field(Field::FirstContentMs, 1e3)),
    ("total_s", Meaning::Field(Field::TotalMs, 1e3)),
    ("prompt_tokens", Meaning::Field(Field::InputTokens, 1.0)),
    (
        "completion_tokens",
        Meaning::Field(Field::OutputTokens, 1.0),
    ),
    ("turn", Meaning::Field(Field::Step, 1.0)),
    ("timestamp_utc", Meaning::Field(Field::Time, 1.0)),
    ("run_id", Meaning::Tag("run_id")),
    ("served_model", Meaning::Tag("served_model")),
    ("error", Meaning::Failure),
];

/// By the letters of a name. Our own fields come last, and so win.
static USUAL: LazyLock<HashMap<String, Meaning>> = LazyLock::new(|| {
    let own = Field::ALL
        .iter()
        .map(|&field| (field.name(), Meaning::Field(field, 1.0)));
    FOREIGN
        .iter()
        .copied()
        .chain(own)
        .map(|(name, meaning)| (letters(name), meaning))
        .collect()
});

/// Milliseconds in each unit of time.
pub const UNITS: [(&str, f64); 6] = [
    ("ms", 1.0),
    ("us", 1e-3),
    ("µs", 1e-3),
    ("ns", 1e-6),
    ("sec", 1e3),
    ("s", 1e3),
];

/// The milliseconds in the unit of this name.
pub fn unit_ms(name: &str) -> Option<f64> {
    let (_, ms) = UNITS
        .iter()
        .find(|(unit, _)| unit.eq_ignore_ascii_case(name))?;
    Some(*ms)
}

impl Meaning {
    pub fn is_duration(self) -> bool {
        matches!(self, Self::Field(field, _) if field.name().ends_with("_ms"))
    }
}

/// Says what one column of a file means: `FIELD=COLUMN`, or `FIELD=COLUMN:UNIT` for a time that is not in ms.
#[derive(Clone, Debug)]
pub struct Mapping {
    pub(super) column: String,
    pub(super) meaning: Meaning,
}

impl Mapping {
    /// Whether its column may be a path into JSON, such as `timing.first`.
    pub(super) fn is_nested(&self) -> bool {
        self.column.contains('.')
    }

    /// Whether it names this column of a sheet, or a path into the JSON in it.
    pub(super) fn starts_at(&self, column: &str) -> bool {
        let mut starts = self
            .column
            .match_indices('.')
            .map(|(dot, _)| &self.column[..dot]);
        has_same_letters(&self.column, column) || starts.any(|it| has_same_letters(it, column))
    }

    /// Whether it takes its field from a column that would have had this meaning.
    pub(super) fn takes(&self, usual: Meaning) -> bool {
        matches!((self.meaning, usual), (Meaning::Field(a, _), Meaning::Field(b, _)) if a == b)
    }
}

/// Why a text is no [`Mapping`]. The message says what would be accepted.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct InvalidMapping(String);

impl FromStr for Mapping {
    type Err = InvalidMapping;

    fn from_str(text: &str) -> Result<Self, InvalidMapping> {
        let fault = |cause: &str| {
            InvalidMapping(format!(
                "{text:?} {cause}; write one such as first_token_ms=latency:s"
            ))
        };
        let (name, column) = text
            .split_once('=')
            .ok_or_else(|| fault("is not FIELD=COLUMN"))?;
        let given = column
            .rsplit_once(':')
            .and_then(|(column, name)| Some((column, unit_ms(name)?)));
        // A column such as `latency_s` or `Latency (s)` names its own unit.
        let named = column
            .trim_end_matches([')', ']'])
            .rsplit_once(['_', ' ', '(', '['])
            .and_then(|(_, name)| unit_ms(name));
        let (column, factor) = given.unwrap_or((column, named.unwrap_or(1.0)));
        let meaning = match (name.trim(), Field::named(name.trim())) {
            ("success", _) => Meaning::Success,
            ("error", _) => Meaning::Failure,
            (name, Some(field)) => {
                Meaning::Field(field, if name.ends_with("_ms") { factor } else { 1.0 })
            }
            (_, None) => {
                return Err(fault(
                    "does not start with a field of the record, `success` or `error`",
                ));
            }
        };
        Ok(Self {
            column: column.into(),
            meaning,
        })
    }
}

/// A mapping goes first, and takes its field from any column that would have had it.
pub fn meaning(column: &str, mappings: &[Mapping]) -> Option<Meaning> {
    let name = letters(column);
    if let Some(mapping) = mappings
        .iter()
        .find(|mapping| letters(&mapping.column) == name)
    {
        return Some(mapping.meaning);
    }
    let usual = *USUAL.get(&name)?;
    (!mappings.iter().any(|mapping| mapping.takes(usual))).then_some(usual)
}

/// Whether a column holds a duration under a name that is not the record's.
pub fn is_foreign_duration(column: &str, mappings: &[Mapping]) -> bool {
    meaning(column, mappings).is_some_and(|meaning| {
        meaning.is_duration()
            && !matches!(meaning, Meaning::Field(field, _) if letters(field.name()) == letters(column))
    })
}

pub fn holds_json(field: Field) -> bool {
    matches!(field.kind(), Kind::Map | Kind::Rhythm | Kind::Spans)
}
