//! The page Overview: are we all right, and what changed?

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::timeline::{Steps, first_time, last_time};
use crate::model::error::QueryError;
use crate::model::point::VantagePoint;
use crate::model::time::Calendar;
use crate::queries::diagnosis::{self, findings::Diagnosis};
use crate::queries::query::Query;
use crate::queries::scope::Scope;
use crate::queries::summary::Summary;
use crate::queries::visits::Visits;
use crate::stats::change::Change;
use crate::stats::figures::Figures;
use crate::table::source::Table;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Overview {
    pub point: VantagePoint,
    pub metric: String,
    pub figures: Figures,
    /// `None` if the period before has no request.
    pub change: Option<PeriodChange>,
    pub steps: Steps,
    /// One for each step.
    pub series: Vec<Figures>,
    pub diagnosis: Diagnosis,
}

/// A period against the one before it, which is as long.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PeriodChange {
    /// The later period, in Unix ms.
    pub since_ms: f64,
    pub until_ms: f64,
    pub now: Figures,
    pub before: Figures,
    pub change: Option<Change>,
}

/// `None` if no record matches.
pub fn of(query: &Query, table: &dyn Table) -> Result<Option<Overview>, QueryError> {
    let Some(scope) = &Scope::of(query, table)? else {
        return Ok(None);
    };
    let steps = Steps::over(scope)?;
    let (visits, [by_step]) = Visits::with_answers(scope, &[], [scope.question([steps.key()])])?;
    let figures = Summary::of(&by_step).figures_with(visits.by(&[]).of(&[]));
    Ok(Some(Overview {
        point: scope.point.clone(),
        metric: scope.metric.to_string(),
        change: change(query, scope, &figures)?,
        figures,
        steps,
        series: steps.series(&by_step),
        diagnosis: diagnosis::of_scope(query, scope)?,
    }))
}

/// Compares the query's period with the one before. A query without a start has no period before
/// it, so the latest stretch of its records is compared instead.
fn change(query: &Query, scope: &Scope, all: &Figures) -> Result<Option<PeriodChange>, QueryError> {
    let (period, now) = match query.since_ms {
        Some(since_ms) => (since_ms..query.end_ms(), Some(all.clone())),
        None => {
            let period = latest_stretch(scope)?;
            (period.clone(), figures_in(period, query, scope)?)
        }
    };
    let length_ms = period.end - period.start;
    let before = figures_in(period.start - length_ms..period.start, query, scope)?;
    Ok(now.zip(before).map(|(now, before)| PeriodChange {
        since_ms: period.start,
        until_ms: period.end,
        change: Change::of_independent(&now, &before),
        now,
        before,
    }))
}

/// The last day of the requests, or their later half if that is shorter.
fn latest_stretch(scope: &Scope) -> Result<Range<f64>, QueryError> {
    let first_ms = first_time(scope.table, &scope.filters)?.unwrap_or(0.0);
    let end_ms = last_time(scope.table, &scope.filters)?.unwrap_or(0.0) + 1.0;
    let length_ms = ((end_ms - first_ms) / 2.0).min(Calendar::Day.length_ms());
    Ok(end_ms - length_ms.ceil()..end_ms)
}

/// The figures of the scope's metric at its vantage point, in another period.
fn figures_in(
    period: Range<f64>,
    query: &Query,
    scope: &Scope,
) -> Result<Option<Figures>, QueryError> {
    let query = Query {
        since_ms: Some(period.start),
        until_ms: Some(period.end),
        vantage: Some(scope.point.vantage),
        hop: Some(scope.point.hop.clone().unwrap_or_default()),
        ..query.clone()
    };
    let Some(scope) = Scope::for_metric(&query, Some(scope.metric), scope.table)? else {
        return Ok(None);
    };
    let (visits, [subgroups]) = Visits::with_answers(&scope, &[], [scope.question([])])?;
    Ok(Some(
        Summary::of(&subgroups).figures_with(visits.by(&[]).of(&[])),
    ))
}
