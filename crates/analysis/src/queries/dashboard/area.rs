//! An area of the heat map, and the labels that set its requests apart from all others.
//!
//! As in a diagnosis, shares are weighted by sample rate, and whether a difference is more than chance
//! depends on the records alone.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::area_weights::{AreaWeights, Shares};
use super::heat_map::placed_rows;
use super::labels::tags_in;
use super::question::Question;
use crate::model::column::Column;
use crate::model::error::{InvalidQuery, QueryError};
use crate::model::filter::Filter;
use crate::queries::diagnosis::cases::possible_causes;
use crate::queries::scope::Scope;
use crate::stats::sample::rounded;
use crate::stats::sorting::Sorting;
use crate::table::label_counts::LabelCounts;
use crate::table::source::Table;

const MAX_DISTINCTIONS: usize = 8;

/// A value is named if its share is this much higher inside the area than outside.
const MIN_DIFFERENCE: f64 = 0.1;

/// Hundreds of values are tried, so the difference must be this many standard errors, in this many requests.
const MIN_STANDARD_ERRORS: f64 = 4.0;
const MIN_REQUESTS: u64 = 5;

/// An end is infinite where the area is open.
#[derive(Clone, Debug, PartialEq)]
pub struct Area {
    /// In Unix ms.
    pub period: Range<f64>,
    pub values: Range<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Distinctions {
    /// How many records lie inside the area, and how many others match.
    pub inside: usize,
    pub outside: usize,
    /// From the greatest difference on.
    pub labels: Vec<Distinction>,
}

/// One value of one label, with the weighted shares of the requests that have it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Distinction {
    pub label: String,
    pub value: String,
    pub inside: f64,
    pub outside: f64,
}

impl Area {
    /// `None` if the question names no area.
    pub(super) fn asked_for(question: &Question) -> Result<Option<Self>, InvalidQuery> {
        match question.get("area") {
            "" => Ok(None),
            text => text.parse().map(Some),
        }
    }

    /// The filters that pass the rows inside the area, if this column gives their place on the map.
    pub(super) fn filters(&self, column: Column) -> [Filter; 2] {
        [
            Filter::Within(Column::TIME, self.period.clone()),
            Filter::Within(column, self.values.clone()),
        ]
    }
}

/// Writes the area as it appears in a URL.
impl fmt::Display for Area {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { period, values } = self;
        write!(
            f,
            "{}_{}_{}_{}",
            period.start, period.end, values.start, values.end
        )
    }
}

impl FromStr for Area {
    type Err = InvalidQuery;

    fn from_str(text: &str) -> Result<Self, InvalidQuery> {
        let numbers: Result<Vec<f64>, _> = text.split('_').map(str::parse).collect();
        match numbers.as_deref() {
            Ok(&[since, until, low, high]) if since < until && low < high => Ok(Self {
                period: since..until,
                values: low..high,
            }),
            _ => Err(InvalidQuery(format!(
                "{text:?} is not an area; write SINCE_UNTIL_LOW_HIGH, with times in Unix ms"
            ))),
        }
    }
}

pub fn of(question: &Question, table: &dyn Table) -> Result<Option<Distinctions>, QueryError> {
    let Some((area, scope)) = Area::asked_for(question)?.zip(Scope::of(&question.query, table)?)
    else {
        return Ok(None);
    };
    let columns = [possible_causes(), tags_in(&scope)?].concat();
    let mut inside = 0;
    let mut inside_filters = Vec::new();
    let mut inside_counts: Vec<_> = columns.iter().map(|_| LabelCounts::default()).collect();
    for (column, mut filters) in placed_rows(&scope) {
        filters.extend(area.filters(column));
        inside += table.count(&filters)?;
        let counts = table.count_labels(&filters, &columns, "")?;
        for (sum, counts) in inside_counts.iter_mut().zip(counts) {
            sum.merge(counts);
        }
        inside_filters.push(filters);
    }
    let all_counts = table.count_labels(&scope.filters, &columns, "")?;
    let mut found = Distinctions {
        inside,
        outside: table.count(&scope.filters)?.saturating_sub(inside),
        labels: Vec::new(),
    };
    let weights = AreaWeights::of(&scope, &inside_filters)?;
    for ((column, inside), all) in columns.iter().zip(inside_counts).zip(all_counts) {
        let mut values = Vec::new();
        let mut shares = Vec::new();
        for (value, count) in inside.sorted(MAX_DISTINCTIONS) {
            // Those who gave up have no token counts, so an unknown cache follows from being slow.
            if value == "unknown" {
                continue;
            }
            let count_outside = all.count(&value).saturating_sub(count);
            if let Some(of_records) = found.shares_beyond_chance(count, count_outside) {
                values.push(value);
                shares.push(of_records);
            }
        }
        if !values.is_empty()
            && let Some(weights) = &weights
        {
            shares = weights.shares(column, &values)?;
        }
        for (value, shares) in values.into_iter().zip(shares) {
            if shares.inside - shares.outside >= MIN_DIFFERENCE {
                found.labels.push(Distinction {
                    label: column.to_string(),
                    value,
                    inside: rounded(shares.inside),
                    outside: rounded(shares.outside),
                });
            }
        }
    }
    let difference = |it: &Distinction| it.inside - it.outside;
    found
        .labels
        .order_by(|a, b| difference(b).total_cmp(&difference(a)));
    found.labels.truncate(MAX_DISTINCTIONS);
    Ok(Some(found))
}

impl Distinctions {
    /// The shares of the records that have a value, if it is more common inside than chance explains.
    fn shares_beyond_chance(&self, count: u64, count_outside: u64) -> Option<Shares> {
        let inside = count as f64 / self.inside as f64;
        let outside = count_outside as f64 / self.outside as f64;
        let pooled = (count + count_outside) as f64 / (self.inside + self.outside) as f64;
        let variance =
            pooled * (1.0 - pooled) * (1.0 / self.inside as f64 + 1.0 / self.outside as f64);
        // A value that all records have has no variance, and no difference either.
        let is_beyond_chance =
            inside > outside && inside - outside >= MIN_STANDARD_ERRORS * variance.sqrt();
        (count >= MIN_REQUESTS && is_beyond_chance).then_some(Shares { inside, outside })
    }
}
