//! The requests with the worst values, among all that match.

use firstink_core::Field;
use serde::{Deserialize, Serialize};

use super::query::Query;
use super::scope::Scope;
use super::surfaces::Surface;
use crate::model::cells::Cells;
use crate::model::column::{Column, List};
use crate::model::error::QueryError;
use crate::model::filter::Filter;
use crate::model::waterfall::segments::{Segment, dominant};
use crate::stats::sorting::Sorting;
use crate::table::ranking::{Order, Ranked, Ranking};
use crate::table::source::Table;

/// The surfaces share this many places in the list.
const COUNT: usize = 20;
/// Each surface gets at least this many places.
const MIN_COUNT: usize = 5;

/// One of the slowest requests.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SlowRequest {
    /// The id of its record.
    pub id: String,
    /// Its start, in Unix ms.
    pub time: Option<f64>,
    /// The metric that it is ranked by.
    pub metric: String,
    /// Its value of that metric.
    pub value: f64,
    /// Whether the person gave up. `value` is then how long they had waited.
    pub gave_up: bool,
    /// The surface.
    pub surface: Option<String>,
    /// The model.
    pub model: Option<String>,
    /// The route.
    pub route: Option<String>,
    /// The segments of its [`Waterfall`](crate::Waterfall).
    pub segments: Vec<Segment>,
    /// The name of the largest segment.
    pub dominant: Option<String>,
}

/// The 20 requests that match and have the worst value, from the worst on. For a rate, that is the lowest.
/// Each surface that has an SLO has its own part of the list, so that a slower one does not crowd it out.
pub fn slowest(query: &Query, table: &dyn Table) -> Result<Vec<SlowRequest>, QueryError> {
    match Scope::of(query, table)? {
        Some(scope) => slowest_of(&Surface::all(query, &scope)?),
        None => Ok(Vec::new()),
    }
}

pub fn slowest_of(surfaces: &[Surface]) -> Result<Vec<SlowRequest>, QueryError> {
    let count = (COUNT / surfaces.len()).max(MIN_COUNT);
    let mut all = Vec::new();
    for surface in surfaces {
        all.extend(slowest_in(&surface.scope, count)?);
    }
    Ok(all)
}

fn slowest_in(scope: &Scope, count: usize) -> Result<Vec<SlowRequest>, QueryError> {
    let ranked = rank(scope, count)?;
    let mut serials: Vec<_> = ranked.iter().map(|row| row.serial).collect();
    serials.order_by(Ord::cmp);
    let mut columns = vec![Column::SERIAL, Column::Names(List::Segments)];
    let fields = [
        Field::Id,
        Field::Time,
        Field::Surface,
        Field::Model,
        Field::Route,
    ];
    columns.extend(fields.map(Column::Field));
    let rows = scope.narrowed([Filter::Among(serials)]).select(columns)?;
    let slow = |ranked: &Ranked| {
        let row = rows.rows().find(|row| row.serial() == ranked.serial)?;
        let label = |field| row.str(&Column::Field(field)).map(str::to_owned);
        let segments = row.segments();
        Some(SlowRequest {
            id: label(Field::Id).unwrap_or_default(),
            time: row.number(&Column::TIME),
            metric: scope.metric.to_string(),
            value: ranked.number,
            gave_up: scope.metric.of(&row).is_none(),
            surface: label(Field::Surface),
            model: label(Field::Model),
            route: label(Field::Route),
            dominant: dominant(&segments).map(|segment| segment.name.clone()),
            segments,
        })
    };
    Ok(ranked.iter().filter_map(slow).collect())
}

/// Those who gave up are ranked by how long they had waited.
fn rank(scope: &Scope, count: usize) -> Result<Vec<Ranked>, QueryError> {
    let mut ranking = Ranking {
        by: scope.metric.column(),
        order: if scope.metric.is_rate() {
            Order::Ascending
        } else {
            Order::Descending
        },
        per: Vec::new(),
        count,
    };
    let counted = scope.narrowed(scope.metric.counted());
    let mut ranked = scope.table.rank(&counted.filters, &ranking)?;
    if let Some((column, filters)) = scope.metric.censored() {
        ranking.by = column;
        let given_up = scope.narrowed(filters);
        ranked.extend(scope.table.rank(&given_up.filters, &ranking)?);
        ranking.keep_first(&mut ranked);
    }
    Ok(ranked)
}
