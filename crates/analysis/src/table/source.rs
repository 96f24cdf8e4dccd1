//! What an analysis needs of a place that holds joined rows.

use std::sync::Arc;

use super::aggregate::{Aggregate, Aggregation};
use super::block::Block;
use super::label_counts::LabelCounts;
use super::ranking::{Ranked, Ranking};
use super::segment_sums::SegmentSums;
use super::values::{Bounds, Values};
use crate::model::column::Column;
use crate::model::error::QueryError;
use crate::model::filter::Filter;
use crate::model::point::Vantage;

/// How much an analysis may hold in memory.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Up to this many matching rows, no value is rounded.
    pub exact_rows: usize,
    /// What looks at single rows, such as a diagnosis, takes a sample if more than this many match.
    pub sampled_rows: usize,
    /// A query whose groups take more than this is refused.
    pub bytes: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            exact_rows: 100_000,
            sampled_rows: 100_000,
            bytes: usize::MAX,
        }
    }
}

/// Some columns of the rows that pass a filter.
pub struct Subset {
    /// The filter.
    pub filter: Filter,
    /// The columns.
    pub columns: Vec<Column>,
}

/// Joined rows. Each method looks at all rows that pass every one of its `filters`, and at no others.
///
/// A table knows nothing of metrics, outcomes or vantage points: to it, those are columns.
pub trait Table {
    /// How much an analysis may hold in memory.
    fn limits(&self) -> Limits;

    /// Groups the rows, once for each aggregation. It fails quickly past [`MAX_CELLS`](super::MAX_CELLS) groups.
    fn aggregate(
        &self,
        filters: &[Filter],
        aggregations: &[Aggregation],
    ) -> Result<Vec<Aggregate>, QueryError>;

    /// Counts the rows.
    fn count(&self, filters: &[Filter]) -> Result<usize, QueryError> {
        let aggregates = self.aggregate(filters, &[Aggregation::counting(Vec::new())])?;
        Ok(aggregates[0].0.values().map(|rows| rows.others.n).sum())
    }

    /// Counts the labels in each of these columns, however many different ones there are.
    /// It takes only those whose lower case contains the text `containing`.
    fn count_labels(
        &self,
        filters: &[Filter],
        columns: &[Column],
        containing: &str,
    ) -> Result<Vec<LabelCounts>, QueryError>;

    /// Adds up the rows' segments.
    fn sum_segments(&self, filters: &[Filter]) -> Result<SegmentSums, QueryError>;

    /// The first rows of each group in some order.
    fn rank(&self, filters: &[Filter], ranking: &Ranking) -> Result<Vec<Ranked>, QueryError>;

    /// These columns of the rows, in any order. The names of a list bring its items along.
    fn select(&self, filters: &[Filter], columns: &[Column]) -> Result<Block, QueryError>;

    /// Aggregates the rows, and also selects those of them that pass one more filter. A table may do both in one pass.
    fn aggregate_and_select(
        &self,
        filters: &[Filter],
        aggregations: &[Aggregation],
        subset: &Subset,
    ) -> Result<(Vec<Aggregate>, Block), QueryError> {
        let narrower = [filters, std::slice::from_ref(&subset.filter)].concat();
        let aggregates = self.aggregate(filters, aggregations)?;
        Ok((aggregates, self.select(&narrower, &subset.columns)?))
    }
}

/// Joined rows in blocks, whose columns are read one at a time. Whatever has this is a [`Table`].
pub trait Blocks: Sync {
    /// See [`Table::limits`].
    fn limits(&self) -> Limits;

    /// The blocks are numbered from 0 up to this.
    fn block_count(&self) -> usize;

    /// The indexes of a block's rows, without those that a row elsewhere has replaced.
    fn rows(&self, block: usize) -> Result<Vec<u32>, QueryError>;

    /// One column of a block, but never a [`Column::Tag`]. `None` if no row has a value in it.
    fn read(&self, block: usize, column: &Column) -> Result<Option<Arc<Values>>, QueryError>;

    /// The range of a column of numbers. This should be much quicker than reading it.
    fn bounds(&self, block: usize, column: &Column) -> Result<Bounds, QueryError>;

    /// The kind of vantage point of all rows of a block, if that is known without reading them.
    fn vantage(&self, _block: usize) -> Option<Vantage> {
        None
    }

    /// Calls `work` once on each thread that a query may use, and waits for all.
    fn on_each_thread(&self, work: &(dyn Fn() + Sync)) {
        work();
    }
}
