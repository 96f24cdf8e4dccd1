//! What a report groups by.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use firstink_core::{Field, Kind, Role};

use super::cells::Cells;
use super::column::{Column, Derived};
use super::error::InvalidQuery;
use super::filter::Filter;
use super::group_key::{GroupKey, KeyValue};
use super::time::Calendar;

/// A label of the record, one of its tags, or a class worked out from its figures.
#[derive(Clone, Debug, PartialEq)]
pub struct Dimension(Source);

#[derive(Clone, Debug, PartialEq)]
enum Source {
    Column(Column),
    Calendar(Calendar),
    /// Before or after this Unix time.
    Split(f64),
}

const DERIVED_LABELS: [Derived; 3] = [Derived::InputBucket, Derived::Cache, Derived::Retried];

/// The value of [`Dimension::period`] for the earlier requests.
pub const BEFORE: &str = "before";

impl Dimension {
    /// Reads names separated by commas.
    pub fn parse_list(names: &str) -> Result<Vec<Self>, InvalidQuery> {
        names
            .split(',')
            .map(str::trim)
            .filter(|name| !name.is_empty())
            .map(str::parse)
            .collect()
    }

    /// The row's value of this dimension.
    pub fn of<'a>(&self, row: &'a impl Cells) -> Option<Cow<'a, str>> {
        if let Source::Column(column) = &self.0 {
            return row.label(column);
        }
        self.label(&self.key().value_of(row)).map(Cow::Owned)
    }

    pub(crate) fn of_column(column: Column) -> Self {
        Self(Source::Column(column))
    }

    pub(crate) fn of_calendar(calendar: Calendar) -> Self {
        Self(Source::Calendar(calendar))
    }

    pub(crate) fn period(at_ms: f64) -> Self {
        Self(Source::Split(at_ms))
    }

    pub(crate) fn key(&self) -> GroupKey {
        match &self.0 {
            Source::Column(column) => GroupKey::Label(column.clone()),
            Source::Calendar(calendar) => GroupKey::Step {
                from_ms: calendar.origin_ms(),
                step_ms: calendar.length_ms(),
            },
            Source::Split(ms) => GroupKey::Band(Column::TIME, vec![*ms]),
        }
    }

    /// The label of a group that [`Self::key`] has made.
    pub(crate) fn label(&self, value: &KeyValue) -> Option<String> {
        match &self.0 {
            Source::Column(_) => value.label().map(str::to_owned),
            Source::Calendar(calendar) => calendar.label(value.index()?),
            Source::Split(_) if value.index()? == 0 => Some(BEFORE.into()),
            Source::Split(_) => Some("after".into()),
        }
    }

    /// A filter for the rows that have this value. The empty text stands for no value.
    pub(crate) fn filter(&self, value: &str) -> Filter {
        let period = match &self.0 {
            Source::Column(column) => return Filter::is(column.clone(), value),
            _ if value.is_empty() => return Filter::is(Column::TIME, ""),
            Source::Calendar(calendar) => calendar.period(value).unwrap_or(0.0..0.0),
            Source::Split(ms) if value == BEFORE => f64::NEG_INFINITY..*ms,
            Source::Split(ms) => *ms..f64::INFINITY,
        };
        Filter::Within(Column::TIME, period)
    }

    /// All dimensions that have a fixed name, which leaves out the tags.
    fn named() -> impl Iterator<Item = Self> {
        let is_label = |field: &&Field| {
            field.kind() == Kind::Text
                || matches!(field.role(), Role::Setting | Role::State)
                || **field == Field::Retries
        };
        let fields = Field::ALL
            .iter()
            .filter(is_label)
            .copied()
            .map(Column::Field);
        let columns = fields.chain(DERIVED_LABELS.map(Column::Derived));
        columns
            .map(Self::of_column)
            .chain(Calendar::ALL.map(Self::of_calendar))
    }
}

impl fmt::Display for Dimension {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Source::Column(column) => column.fmt(f),
            Source::Calendar(calendar) => f.write_str(calendar.name()),
            Source::Split(_) => f.write_str("period"),
        }
    }
}

impl FromStr for Dimension {
    type Err = InvalidQuery;

    fn from_str(name: &str) -> Result<Self, InvalidQuery> {
        if let Some(tag) = name.strip_prefix("tags.").filter(|tag| !tag.is_empty()) {
            return Ok(Self::of_column(Column::Tag(tag.into())));
        }
        let known = Self::named().find(|label| label.to_string() == name);
        known.ok_or_else(|| {
            let names: Vec<_> = Self::named().map(|label| label.to_string()).collect();
            InvalidQuery(format!(
                "{name:?} is not a label; use tags.NAME or one of {}",
                names.join(", ")
            ))
        })
    }
}

pub fn input_bucket_of(input_tokens: f64) -> &'static str {
    match input_tokens {
        ..2_000.0 => "0-2k",
        ..10_000.0 => "2-10k",
        ..50_000.0 => "10-50k",
        _ => "50k+",
    }
}

pub fn cache_state(hit_rate: Option<f64>) -> &'static str {
    match hit_rate {
        None => "unknown",
        Some(..0.1) => "miss",
        Some(..0.5) => "partial",
        Some(_) => "hit",
    }
}

/// Each run of digits or of other bytes in a value, after its number. Other bytes sort after all numbers.
pub type NaturalSortKey<'a> = Option<Vec<(u64, &'a [u8])>>;

/// A key that sorts a label's values by each number in them, so that 2 comes before 10, and 2.2 before 2.19.
pub fn natural_sort_key(value: &Option<String>) -> NaturalSortKey<'_> {
    let bytes = value.as_deref()?.as_bytes();
    let runs = bytes.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let number = |run| str::from_utf8(run).ok()?.parse().ok();
    Some(
        runs.map(|run| (number(run).unwrap_or(u64::MAX), run))
            .collect(),
    )
}
