//! What a person says about the columns of their file, with `--map` or the dashboard's column map.

use std::str::FromStr;

use firstink_core::Field;

use super::columns::{Meaning, usual_meaning};
use super::numbers::unit_ms;
use crate::column_name::is_same_name;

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
        let mut path_prefixes = self
            .column
            .match_indices('.')
            .map(|(dot, _)| &self.column[..dot]);
        is_same_name(&self.column, column)
            || path_prefixes.any(|prefix| is_same_name(prefix, column))
    }

    /// Whether this mapping sets the same field as a column with the meaning `usual` would.
    pub(super) fn overrides(&self, usual: Meaning) -> bool {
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
        let invalid = |cause: &str| {
            InvalidMapping(format!(
                "{text:?} {cause}; write one such as first_token_ms=latency:s"
            ))
        };
        let (name, column) = text
            .split_once('=')
            .ok_or_else(|| invalid("is not FIELD=COLUMN"))?;
        let (column, factor) = split_off_unit(column);
        let meaning = match (name.trim(), Field::named(name.trim())) {
            ("success", _) => Meaning::Success,
            ("error", _) => Meaning::Failure,
            (name, Some(field)) if name.ends_with("_ms") => Meaning::Field(field, factor),
            (_, Some(field)) => Meaning::Field(field, 1.0),
            (_, None) => {
                return Err(invalid(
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

/// Splits `COLUMN` or `COLUMN:UNIT` into the column and the milliseconds in its unit.
fn split_off_unit(text: &str) -> (&str, f64) {
    if let Some((column, unit)) = text.rsplit_once(':')
        && let Some(ms) = unit_ms(unit)
    {
        return (column, ms);
    }
    // A column such as `latency_s` or `Latency (s)` names its own unit.
    let own_unit_ms = text
        .trim_end_matches([')', ']'])
        .rsplit_once(['_', ' ', '(', '['])
        .and_then(|(_, unit)| unit_ms(unit));
    (text, own_unit_ms.unwrap_or(1.0))
}

/// What a column means. A mapping goes first. A column whose usual field a mapping sets means nothing.
pub fn meaning(column: &str, mappings: &[Mapping]) -> Option<Meaning> {
    for mapping in mappings {
        if is_same_name(&mapping.column, column) {
            return Some(mapping.meaning);
        }
    }
    let usual = usual_meaning(column)?;
    if mappings.iter().any(|mapping| mapping.overrides(usual)) {
        return None;
    }
    Some(usual)
}

/// Whether a column holds a duration under a name that is not the record's.
pub fn is_foreign_duration(column: &str, mappings: &[Mapping]) -> bool {
    match meaning(column, mappings) {
        Some(meaning @ Meaning::Field(field, _)) => {
            meaning.is_duration() && !is_same_name(field.name(), column)
        }
        _ => false,
    }
}
