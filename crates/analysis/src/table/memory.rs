//! Joined rows in memory, as those of a file are.

use std::sync::Arc;

use super::block::Block;
use super::joined_rows::blocks_of;
use super::source::{Blocks, Limits};
use super::values::{Bounds, Values};
use crate::model::column::Column;
use crate::model::error::QueryError;
use crate::model::request::Request;

/// A [`Table`](crate::Table) in memory. Its percentiles are exact, however many rows it has.
#[derive(Clone, Debug, Default)]
pub struct Rows(Vec<Block>);

impl Rows {
    /// The rows of these requests.
    pub fn of(requests: &[Request]) -> Self {
        let mut serials = 0..;
        Self(blocks_of(requests, |_| serials.next()))
    }
}

impl From<Vec<Block>> for Rows {
    fn from(blocks: Vec<Block>) -> Self {
        Self(blocks)
    }
}

impl Blocks for Rows {
    fn limits(&self) -> Limits {
        Limits {
            exact_rows: usize::MAX,
            ..Limits::default()
        }
    }

    fn block_count(&self) -> usize {
        self.0.len()
    }

    fn rows(&self, block: usize) -> Result<Vec<u32>, QueryError> {
        Ok((0..self.0[block].row_count() as u32).collect())
    }

    fn read(&self, block: usize, column: &Column) -> Result<Option<Arc<Values>>, QueryError> {
        Ok(self.0[block].column(column).cloned())
    }

    fn bounds(&self, block: usize, column: &Column) -> Result<Bounds, QueryError> {
        let values = self.0[block].column(column);
        Ok(values.map_or(Bounds::EMPTY, |values| values.bounds()))
    }
}
