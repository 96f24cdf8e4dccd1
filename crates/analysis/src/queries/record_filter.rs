//! Which stored records an export has.

use std::collections::HashSet;

use firstink_core::{Field, Record};

use super::query::Query;
use crate::model::column::Column;
use crate::model::error::QueryError;
use crate::model::point::VantagePoint;
use crate::model::time::start_ms;
use crate::table::source::Table;

const ID: Column = Column::Field(Field::Id);

/// A record passes by its own time and vantage point, and by the labels of its whole request, as in a report.
pub struct RecordFilter {
    query: Query,
    /// The records with the query's labels. `None` if it names no label.
    ids: Option<HashSet<String>>,
}

impl RecordFilter {
    /// `table` is called only if the query names a label, so that a plain export need not wait for the join.
    pub fn of(
        query: &Query,
        table: impl FnOnce() -> Result<Box<dyn Table>, QueryError>,
    ) -> Result<Self, QueryError> {
        let mut ids = None;
        if !query.filters.is_empty() {
            let rows = table()?.select(&query.row_filters(), &[ID])?;
            let found = rows.rows().filter_map(|row| row.str(&ID));
            ids = Some(found.map(str::to_owned).collect());
        }
        Ok(Self {
            query: query.clone(),
            ids,
        })
    }

    /// No record before this Unix time passes, in ms.
    pub fn since_ms(&self) -> Option<f64> {
        self.query.since_ms
    }

    /// Whether a record belongs in the export. The caller has already left out those before
    /// [`Self::since_ms`].
    pub fn passes(&self, record: &Record) -> bool {
        let query = &self.query;
        let point = VantagePoint::of(record);
        let id = record.text(Field::Id).unwrap_or_default();
        let is_before = |until_ms| start_ms(record).is_some_and(|ms| ms < until_ms);
        query.until_ms.is_none_or(is_before)
            && query.vantage.is_none_or(|it| it == point.vantage)
            && (query.hop.is_none() || query.hop == point.hop)
            && self.ids.as_ref().is_none_or(|ids| ids.contains(id))
    }
}
