//! The wait to expect of a model, for a router: a table of how long similar requests took.

pub mod calibration;
pub mod kind;
pub mod route;

use std::collections::HashMap;

use calibration::Calibration;
use kind::{Estimate, KIND_KEYS, Kind, PastRequests};
use route::{Objective, Route};
use serde::{Deserialize, Serialize};

use super::limit::Limit;
use super::query::Query;
use super::scope::Scope;
use super::summary::MetricQuestion;
use crate::model::dimension::{NaturalSortKey, natural_sort_key};
use crate::model::error::{InvalidQuery, QueryError};
use crate::model::metric::Metric;
use crate::model::point::VantagePoint;
use crate::stats::sorting::Sorting;
use crate::table::source::Table;

/// The result of [`estimate`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Estimates {
    /// What is estimated. `None` if no record matches.
    pub metric: Option<String>,
    /// Whose records were read.
    #[serde(flatten)]
    pub point: Option<VantagePoint>,
    /// Whether values were rounded. Each figure is then within 1%, and the counts are exact.
    pub approximate: bool,
    /// One estimate for each kind of request that was seen, and that matches the request in
    /// question.
    pub estimates: Vec<Estimate>,
    /// Where to send the request, if candidates were given.
    pub route: Option<Route>,
    /// The calibration of each model whose records have `predicted_ms`.
    pub calibration: Vec<Calibration>,
}

/// A surface's SLO gives the metric and the vantage point. Requests from every surface count, so that
/// a model that this one has never used has an estimate too.
pub fn estimate(query: &Query, table: &dyn Table) -> Result<Estimates, QueryError> {
    let scope = match query.routing.slo(&query.slos)? {
        Some(slo) => {
            let metric = query.metric.unwrap_or(slo.metric);
            Scope::for_metric(&query.at_point_of(slo), Some(metric), table)?
        }
        None => Scope::for_metric(query, query.metric, table)?,
    };
    estimate_in(query, scope.as_ref())
}

fn estimate_in(query: &Query, scope: Option<&Scope>) -> Result<Estimates, QueryError> {
    let routing = &query.routing;
    let objective = Objective::of(query)?;
    let Some(scope) = scope else {
        let decide = |objective| {
            route::decide(
                routing,
                Metric::FIRST_TOKEN,
                objective,
                &PastRequests::default(),
            )
        };
        return Ok(Estimates {
            route: objective.map(decide),
            ..Estimates::default()
        });
    };
    if objective.is_some() && !scope.metric.is_time() {
        return Err(QueryError::Invalid(InvalidQuery(format!(
            "{} is not a time, so it cannot be held against a budget in ms; choose among candidates by a metric such as first_token_ms",
            scope.metric
        ))));
    }
    let question = match objective {
        Some(objective) => {
            Limit::at_most(scope.metric, objective.threshold_ms).question(KIND_KEYS.into())
        }
        None => scope.question(KIND_KEYS),
    };
    let [metric, first_token] = scope.ask([
        question,
        MetricQuestion::new(Metric::FIRST_TOKEN, KIND_KEYS),
    ])?;
    let all = PastRequests {
        metric: metric.iter().collect(),
        first_token: first_token.iter().collect(),
    };
    let alike = all.alike(routing);
    Ok(Estimates {
        metric: Some(scope.metric.to_string()),
        point: Some(scope.point.clone()),
        approximate: scope.is_approximate(),
        estimates: by_kind(&alike),
        route: objective.map(|objective| route::decide(routing, scope.metric, objective, &alike)),
        calibration: calibration::by_model(scope)?,
    })
}

fn by_kind(all: &PastRequests) -> Vec<Estimate> {
    let mut kinds = HashMap::<Kind, PastRequests>::new();
    for subgroup in &all.metric {
        kinds
            .entry(Kind::of(subgroup))
            .or_default()
            .metric
            .push(subgroup);
    }
    for subgroup in &all.first_token {
        kinds
            .entry(Kind::of(subgroup))
            .or_default()
            .first_token
            .push(subgroup);
    }
    let mut estimates: Vec<_> = kinds
        .iter()
        .map(|(kind, own)| own.estimate(*kind))
        .collect();
    estimates.order_by(|a, b| sort_key(a).cmp(&sort_key(b)));
    estimates
}

fn sort_key(estimate: &Estimate) -> [NaturalSortKey<'_>; 4] {
    [
        &estimate.model,
        &estimate.input_bucket,
        &estimate.cache,
        &estimate.reasoning_budget,
    ]
    .map(natural_sort_key)
}
