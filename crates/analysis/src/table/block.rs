//! Some joined rows, column by column.

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::values::Values;
use crate::model::cells::Cells;
use crate::model::column::{Column, List};
use crate::model::waterfall::segments::Segment;

/// A block that is scanned has at most this many rows, so that its columns fit a processor's cache.
pub const MAX_BLOCK_ROWS: usize = 32_768;

/// Some joined rows, stored column by column. A column in which no row has a value is left out.
#[derive(Clone, Debug, Default)]
pub struct Block {
    row_count: usize,
    columns: FxHashMap<Column, Arc<Values>>,
}

/// One row of a [`Block`].
#[derive(Clone, Copy)]
pub struct RowRef<'a> {
    block: &'a Block,
    index: usize,
}

impl Block {
    /// Creates a block of this many rows, with no values yet.
    pub fn with_rows(row_count: usize) -> Self {
        Self {
            row_count,
            columns: FxHashMap::default(),
        }
    }

    /// Sets a column, which must have one value for each row.
    pub fn set(&mut self, column: Column, values: Arc<Values>) {
        self.columns.insert(column, values);
    }

    /// How many rows it has.
    pub fn row_count(&self) -> usize {
        self.row_count
    }

    /// One column.
    pub fn column(&self, column: &Column) -> Option<&Arc<Values>> {
        self.columns.get(column)
    }

    /// All its columns, in any order.
    pub fn columns(&self) -> impl Iterator<Item = (&Column, &Values)> {
        self.columns
            .iter()
            .map(|(column, values)| (column, &**values))
    }

    /// Its rows.
    pub fn rows(&self) -> impl Iterator<Item = RowRef<'_>> {
        (0..self.row_count).map(|index| RowRef { block: self, index })
    }
}

impl<'a> RowRef<'a> {
    /// The number that tells it from all other rows.
    pub fn serial(self) -> u64 {
        self.number(&Column::SERIAL).unwrap_or(0.0) as u64
    }

    /// The value in a column of labels, for as long as the block lives.
    pub fn str(self, column: &Column) -> Option<&'a str> {
        let labels = self.block.column(column)?.labels()?;
        labels.label(labels.codes[self.index])
    }

    /// The names in one of its lists.
    pub fn names(self, list: List) -> Vec<String> {
        let json = self.str(&Column::Names(list));
        json.map(List::parse_names).unwrap_or_default()
    }

    pub(crate) fn segments(self) -> Vec<Segment> {
        let segment = |(index, name)| Segment {
            name,
            ms: self
                .number(&Column::Item(List::Segments, index))
                .unwrap_or(0.0),
        };
        let names = self.names(List::Segments).into_iter();
        names.enumerate().map(segment).collect()
    }
}

impl Cells for RowRef<'_> {
    fn text(&self, column: &Column) -> Option<Cow<'_, str>> {
        self.str(column).map(Cow::Borrowed)
    }

    fn number(&self, column: &Column) -> Option<f64> {
        let number = *self.block.column(column)?.numbers().get(self.index)?;
        (!number.is_nan()).then_some(number)
    }
}
