//! The requests with the highest values, among all that match.

use firstink_core::Field;
use serde::{Deserialize, Serialize};

use super::query::Query;
use super::scope::Scope;
use crate::model::cells::Cells;
use crate::model::column::{Column, List};
use crate::model::error::QueryError;
use crate::model::filter::Filter;
use crate::model::waterfall::segments::{Segment, dominant};
use crate::stats::sorting::Sorting;
use crate::table::block::RowRef;
use crate::table::ranking::{Order, Ranking};
use crate::table::source::Table;

const COUNT: usize = 20;

/// One of the slowest requests.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Slow {
    /// Of its record.
    pub id: String,
    /// Its start, in Unix ms.
    pub time: Option<f64>,
    /// Of the metric.
    pub value: f64,
    /// The model.
    pub model: Option<String>,
    /// The route.
    pub route: Option<String>,
    /// As in its [`Waterfall`](crate::Waterfall).
    pub segments: Vec<Segment>,
    /// The largest of them.
    pub dominant: Option<String>,
}

/// The 20 requests that match and have the highest value, from the highest down.
pub fn slowest(query: &Query, table: &dyn Table) -> Result<Vec<Slow>, QueryError> {
    match Scope::of(query, table)? {
        Some(scope) => slowest_in(&scope),
        None => Ok(Vec::new()),
    }
}

pub fn slowest_in(scope: &Scope) -> Result<Vec<Slow>, QueryError> {
    let ranking = Ranking {
        by: scope.metric.column(),
        order: Order::Descending,
        per: Vec::new(),
        count: COUNT,
    };
    let counted = scope.narrowed(scope.metric.counted());
    let ranked = scope.table.rank(&counted.filters, &ranking)?;

    let mut serials: Vec<_> = ranked.iter().map(|row| row.serial).collect();
    serials.order_by(Ord::cmp);
    let mut columns = vec![Column::SERIAL, Column::Names(List::Segments)];
    columns.extend([Field::Id, Field::Time, Field::Model, Field::Route].map(Column::Field));
    let found = scope.narrowed([Filter::Among(serials)]);
    let rows = scope.table.select(&found.filters, &columns)?;
    let slow = ranked.iter().filter_map(|ranked| {
        let row = rows.rows().find(|row| row.serial() == ranked.serial)?;
        Some(Slow::of(row, ranked.number))
    });
    Ok(slow.collect())
}

impl Slow {
    fn of(row: RowRef, value: f64) -> Self {
        let label = |field| row.str(&Column::Field(field)).map(str::to_owned);
        let segments = row.segments();
        Self {
            id: label(Field::Id).unwrap_or_default(),
            time: row.number(&Column::TIME),
            value,
            model: label(Field::Model),
            route: label(Field::Route),
            dominant: dominant(&segments).map(|segment| segment.name.clone()),
            segments,
        }
    }
}
