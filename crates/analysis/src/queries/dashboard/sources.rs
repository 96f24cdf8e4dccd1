//! The page Sources: where records come from, how many join, and what they lack.

use firstink_core::Field;
use serde::{Deserialize, Serialize};

use super::timeline::last_time;
use crate::model::column::Column;
use crate::model::error::QueryError;
use crate::model::filter::Filter;
use crate::model::waterfall::segments::Segment;
use crate::queries::joined::{Joined, count_points_and_joins};
use crate::queries::query::Query;
use crate::queries::scope::Scope;
use crate::table::label_counts::LabelCounts;
use crate::table::source::Table;

/// A sender chooses its own hop and its own reasons, so both lists need a limit.
const MAX_SOURCES: usize = 30;
const MAX_REASONS: usize = 6;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sources {
    /// From the outermost vantage point inwards.
    pub sources: Vec<Source>,
    /// The mean segments of the wait. They show which further source would explain most.
    pub segments: Vec<Segment>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Source {
    pub joined: Joined,
    /// When its latest request started, in Unix ms.
    pub latest_ms: Option<f64>,
    /// The most common reasons why a figure is missing, each with how many records give it.
    pub missing: Vec<(String, u64)>,
}

/// `None` if no record matches.
pub fn of(query: &Query, table: &dyn Table) -> Result<Option<Sources>, QueryError> {
    let Some(scope) = Scope::of(query, table)? else {
        return Ok(None);
    };
    let points = count_points_and_joins(table, &query.row_filters())?;
    let mut sources = Vec::new();
    for point_counts in points.into_iter().take(MAX_SOURCES) {
        let hop = point_counts.point.hop.as_deref().unwrap_or_default();
        let mut filters = query.row_filters();
        filters.push(Filter::is(
            Column::Field(Field::Vantage),
            point_counts.point.vantage.name(),
        ));
        filters.push(Filter::is(Column::Field(Field::Hop), hop));
        sources.push(Source {
            latest_ms: last_time(table, &filters)?,
            missing: missing_reasons(table, &filters)?,
            joined: point_counts.into(),
        });
    }
    let answered = scope.narrowed(scope.metric.counted());
    Ok(Some(Sources {
        sources,
        segments: table.sum_segments(&answered.filters)?.means(),
    }))
}

fn missing_reasons(
    table: &dyn Table,
    filters: &[Filter],
) -> Result<Vec<(String, u64)>, QueryError> {
    let maps = table
        .count_labels(filters, &[Column::Field(Field::Missing)], "")?
        .remove(0);
    let mut counts = LabelCounts::default();
    for (json, count) in maps.sorted(usize::MAX) {
        let by_field: serde_json::Value = serde_json::from_str(&json).unwrap_or_default();
        let Some(by_field) = by_field.as_object() else {
            continue;
        };
        let mut reasons = Vec::new();
        for reason in by_field.values() {
            // A record often gives one reason for several fields.
            if !reasons.contains(&reason) {
                reasons.push(reason);
                counts.add(reason.as_str().unwrap_or_default(), count);
            }
        }
    }
    Ok(counts.sorted(MAX_REASONS))
}
