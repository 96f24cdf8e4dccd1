//! Splits requests by surface. A code completion and a piece of research have very different waits,
//! so each surface that has an SLO is judged by itself, with that SLO's metric and threshold.

use firstink_core::Field;

use super::query::Query;
use super::scope::Scope;
use super::slo::settings::Slo;
use crate::model::column::Column;
use crate::model::error::QueryError;
use crate::model::filter::Filter;
use crate::model::group_key::GroupKey;
use crate::table::aggregate::Aggregation;

const SURFACE: Column = Column::Field(Field::Surface);

/// The requests that are held to one threshold.
pub struct Surface<'a> {
    pub scope: Scope<'a>,
    /// The surface's name with its SLO. `None` for all requests to which no SLO applies.
    pub slo: Option<(&'a str, &'a Slo)>,
}

impl<'a> Surface<'a> {
    pub fn name(&self) -> Option<&'a str> {
        self.slo.map(|(name, _)| name)
    }

    /// Splits the scope of a query. An SLO does not apply if the query has its own budget, or another metric.
    pub fn all(query: &'a Query, scope: &Scope<'a>) -> Result<Vec<Self>, QueryError> {
        let applies = |(name, slo): &(&String, &Slo)| {
            query.budget_ms.is_none()
                && query.lead().is_none_or(|metric| metric == slo.metric)
                && query.admits_surface(name)
                && slo.is_measured_at(scope.point.vantage)
        };
        let slos: Vec<_> = query.slos.iter().filter(applies).collect();
        let names: Vec<_> = slos.iter().map(|&(name, _)| name.clone()).collect();
        let counts = count_rows(scope, &names)?;
        let mut all = Vec::new();
        for ((name, slo), &count) in slos.into_iter().zip(&counts) {
            let own = if count > 0 && slo.vantage.is_none() && slo.hop.is_none() {
                Some(Scope {
                    metric: slo.metric,
                    row_count: count,
                    ..scope.narrowed([Filter::is(SURFACE, name)])
                })
            } else {
                let own = query.at_point_of(slo).on_surface(name);
                Scope::for_metric(&own, Some(slo.metric), scope.table)?
            };
            let slo = Some((name.as_str(), slo));
            all.extend(own.map(|scope| Self { scope, slo }));
        }
        let row_count = scope.row_count.saturating_sub(counts.iter().sum());
        if all.is_empty() {
            all.push(Self {
                scope: scope.clone(),
                slo: None,
            });
        } else if row_count > 0 {
            let mut rest = scope.narrowed([Filter::NoneOf(SURFACE, names)]);
            rest.row_count = row_count;
            all.push(Self {
                scope: rest,
                slo: None,
            });
        }
        Ok(all)
    }
}

/// How many rows each of these surfaces has.
fn count_rows(scope: &Scope, names: &[String]) -> Result<Vec<usize>, QueryError> {
    let mut counts = vec![0; names.len()];
    if names.is_empty() {
        return Ok(counts);
    }
    let named = scope.narrowed([Filter::OneOf(SURFACE, names.into())]);
    let by_surface = [Aggregation::counting(vec![GroupKey::Label(SURFACE)])];
    let aggregate = scope
        .table
        .aggregate(&named.filters, &by_surface)?
        .remove(0);
    for (key, rows) in aggregate.0 {
        let surface = key[0].label();
        if let Some(index) = names.iter().position(|name| Some(name.as_str()) == surface) {
            counts[index] = rows.others.n;
        }
    }
    Ok(counts)
}
