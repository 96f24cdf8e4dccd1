//! What a report groups by.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use firstink_core::{Field, Kind};
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;

use crate::request::View;
use crate::rollup::HOUR_MS;
use crate::{Facet, Flat, InvalidQuery, Required};

/// A label of the record, one of its tags, or a class worked out from its figures.
#[derive(Clone, Debug)]
pub struct Dimension {
    name: String,
    source: Source,
}

type Derive = fn(View) -> Option<String>;

#[derive(Clone, Debug)]
enum Source {
    Field(Field),
    Tag(String),
    Derived(Derive),
    /// Before or after this Unix time.
    Split(f64),
}

pub(crate) const DERIVED: &[(&str, Derive)] = &[
    ("input_bucket", |record| {
        Some(bucket_of(record.number(Field::InputTokens)?).into())
    }),
    ("cache", |record| Some(cache(record).into())),
    ("retried", |record| {
        Some(
            record
                .number(Field::Retries)
                .is_some_and(|retries| retries > 0.0)
                .to_string(),
        )
    }),
    ("hour", |record| {
        let start = start_in_utc(record)?;
        Some(format!("{}T{:02}:00Z", start.date(), start.hour()))
    }),
    ("day", |record| {
        Some(start_in_utc(record)?.date().to_string())
    }),
    ("week", |record| {
        let date = start_in_utc(record)?.iso_week_date();
        Some(format!("{}-W{:02}", date.year(), date.week()))
    }),
];

/// Numbers that name a setting or a state, not a measurement.
const NUMERIC_LABELS: &[Field] = &[
    Field::Status,
    Field::Step,
    Field::ReasoningBudget,
    Field::Concurrency,
    Field::TargetTokens,
    Field::Retries,
];

impl Dimension {
    pub(crate) const DERIVED_FROM: &[Field] =
        &[Field::InputTokens, Field::CachedTokens, Field::Retries];

    /// Reads names separated by commas.
    pub fn parse_list(names: &str) -> Result<Vec<Self>, InvalidQuery> {
        names
            .split(',')
            .map(str::trim)
            .filter(|name| !name.is_empty())
            .map(str::parse)
            .collect()
    }

    /// Its name as a label of Prometheus's.
    pub fn prometheus_name(&self) -> String {
        self.name
            .replace(|it: char| !it.is_ascii_alphanumeric(), "_")
    }

    pub(crate) fn of_field(field: Field) -> Self {
        Self {
            name: field.name().into(),
            source: Source::Field(field),
        }
    }

    pub(crate) fn period(at_ms: f64) -> Self {
        Self {
            name: "period".into(),
            source: Source::Split(at_ms),
        }
    }

    /// These of ours, and then the tags that the requests have, up to a hundred.
    pub(crate) fn with_tags(names: &str, views: &[View]) -> Vec<Self> {
        let tags: BTreeSet<_> = views
            .iter()
            .flat_map(|view| view.request.tags())
            .map(|(name, _)| name)
            .collect();
        let tags = tags.into_iter().take(100).map(|tag| Self {
            name: format!("tags.{tag}"),
            source: Source::Tag(tag.clone()),
        });
        Self::parse_list(names)
            .into_iter()
            .flatten()
            .chain(tags)
            .collect()
    }

    /// The field that has to be read for it, beside those of [`Self::DERIVED_FROM`].
    pub(crate) fn field(&self) -> Option<Field> {
        match self.source {
            Source::Field(field) => Some(field),
            Source::Tag(_) => Some(Field::Tags),
            Source::Derived(_) | Source::Split(_) => None,
        }
    }

    pub(crate) fn required(&self, value: &str) -> Option<Required> {
        match &self.source {
            Source::Field(field) if !field.is_numeric() => {
                Some(Required::Text(*field, value.into()))
            }
            Source::Tag(name) => Some(Required::Tag(name.clone(), value.into())),
            _ => None,
        }
    }

    pub(crate) fn facet(&self) -> Facet {
        match &self.source {
            Source::Field(field) => Facet::Field(*field),
            Source::Tag(name) => Facet::Tag(name.clone()),
            Source::Split(ms) => Facet::Before(*ms),
            Source::Derived(_) => match Flat::CLASSES.into_iter().find(|class| *class == self.name)
            {
                Some(class) => Facet::Class(class),
                None => Facet::Every(if self.name == "hour" {
                    HOUR_MS
                } else {
                    24.0 * HOUR_MS
                }),
            },
        }
    }

    pub(crate) fn is_time(&self) -> bool {
        ["hour", "day", "week", "period"].contains(&self.name.as_str())
    }

    pub(crate) fn split_ms(&self) -> Option<f64> {
        if let Source::Split(ms) = self.source {
            Some(ms)
        } else {
            None
        }
    }

    pub(crate) fn of(&self, record: View) -> Option<String> {
        match &self.source {
            Source::Field(field) if field.is_numeric() => {
                record.number(*field).map(|number| number.to_string())
            }
            Source::Field(field) => record.text(*field).map(str::to_owned),
            Source::Tag(name) => record.tag(name).map(str::to_owned),
            Source::Derived(derive) => derive(record),
            Source::Split(ms) => Some(
                if record.request.start_ms()? < *ms {
                    "before"
                } else {
                    "after"
                }
                .into(),
            ),
        }
    }
}

impl PartialEq for Dimension {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl fmt::Display for Dimension {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

impl FromStr for Dimension {
    type Err = InvalidQuery;

    fn from_str(name: &str) -> Result<Self, InvalidQuery> {
        let is_label = |field: &Field| field.kind() == Kind::Text || NUMERIC_LABELS.contains(field);
        let source = Field::named(name)
            .filter(is_label)
            .map(Source::Field)
            .or_else(|| {
                name.strip_prefix("tags.")
                    .filter(|tag| !tag.is_empty())
                    .map(|tag| Source::Tag(tag.into()))
            })
            .or_else(|| {
                DERIVED
                    .iter()
                    .find(|(other, _)| *other == name)
                    .map(|(_, derive)| Source::Derived(*derive))
            });
        source
            .map(|source| Self {
                name: name.into(),
                source,
            })
            .ok_or_else(|| {
                let labels = Field::ALL.iter().copied().filter(is_label).map(Field::name);
                let names: Vec<_> = labels
                    .chain(DERIVED.iter().map(|(name, _)| *name))
                    .collect();
                InvalidQuery(format!(
                    "{name:?} is not a label; use tags.NAME or one of {}",
                    names.join(", ")
                ))
            })
    }
}

pub(crate) fn bucket_of(input_tokens: f64) -> &'static str {
    match input_tokens {
        ..2_000.0 => "0-2k",
        ..10_000.0 => "2-10k",
        ..50_000.0 => "10-50k",
        _ => "50k+",
    }
}

pub(crate) fn cache(record: View) -> &'static str {
    match record.hit_rate() {
        None => "unknown",
        Some(..0.1) => "miss",
        Some(..0.5) => "partial",
        Some(_) => "hit",
    }
}

/// A key that sorts a label's values by the number that they start with, so that 2 comes before 10.
pub(crate) fn natural(value: &Option<String>) -> Option<(u64, &str)> {
    let value = value.as_deref()?;
    Some((
        value
            .split(|it: char| !it.is_ascii_digit())
            .next()?
            .parse()
            .unwrap_or(u64::MAX),
        value,
    ))
}

fn start_in_utc(record: View) -> Option<DateTime> {
    let start = Timestamp::from_millisecond(record.request.start_ms()? as i64).ok()?;
    Some(Offset::UTC.to_datetime(start))
}

#[cfg(test)]
mod tests {
    use firstink_core::Record;
    use serde_json::json;

    use super::DERIVED;
    use crate::join;

    #[test]
    fn the_first_day_of_2027_lies_in_the_last_week_of_2026() {
        let record = Record::from_json(&json!({"time": 1_798_794_000_000_u64})).unwrap();
        let requests = join(vec![record]);
        let periods = DERIVED[3..]
            .iter()
            .map(|(_, of)| of(requests[0].outermost()).unwrap());
        assert_eq!(
            periods.collect::<Vec<_>>(),
            ["2027-01-01T09:00Z", "2027-01-01", "2026-W53"]
        );
    }
}
