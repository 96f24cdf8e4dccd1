//! Aggregates the rows and copies some of them, so that each column is read once for both.

use super::aggregator::Aggregator;
use super::scanner::Scanner;
use super::selector::Selector;
use crate::model::error::QueryError;
use crate::model::filter::Filter;
use crate::table::reader::Reader;
use crate::table::selection::keep_passing;

pub struct Pair<'a> {
    pub aggregator: Aggregator<'a>,
    pub selector: Selector<'a>,
    /// It passes the rows that the selector takes.
    pub filter: &'a Filter,
}

impl Scanner for Pair<'_> {
    fn take(&mut self, reader: &mut Reader, rows: &[u32]) -> Result<(), QueryError> {
        self.aggregator.take(reader, rows)?;
        let mut selected = rows.to_vec();
        keep_passing(reader, self.filter, &mut selected)?;
        if selected.is_empty() {
            return Ok(());
        }
        self.selector.take(reader, &selected)
    }
}
