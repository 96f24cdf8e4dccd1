//! Makes a block, row by row or from the rows of others.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::block::Block;
use super::values::{LabelsBuilder, Recoder, Values};
use crate::model::column::Column;

/// Builds a block. A column is padded with empty cells only when it gets a value.
#[derive(Default)]
pub struct BlockBuilder {
    row_count: usize,
    numbers: FxHashMap<Column, Vec<f64>>,
    labels: FxHashMap<Column, LabelsBuilder>,
}

impl BlockBuilder {
    /// How many rows have been ended.
    pub fn row_count(&self) -> usize {
        self.row_count
    }

    /// Sets a number of the row that is being written.
    pub fn set_number(&mut self, column: &Column, number: f64) {
        self.numbers_of(column).push(number);
    }

    /// Sets a label of the row that is being written.
    pub fn set_label(&mut self, column: &Column, label: &str) {
        let builder = self.labels_of(column);
        let code = builder.code_of(label);
        builder.labels.codes.push(code);
    }

    /// Ends the row that is being written.
    pub fn end_row(&mut self) {
        self.row_count += 1;
    }

    /// Adds the rows of a block that have these indexes. Labels that none of them has are dropped.
    pub fn append(&mut self, block: &Block, rows: &[u32]) {
        for (column, values) in block.columns() {
            match values {
                Values::Numbers(numbers) => {
                    let chosen = rows.iter().map(|&row| numbers[row as usize]);
                    self.numbers_of(column).extend(chosen);
                }
                Values::Labels(labels) => {
                    let builder = self.labels_of(column);
                    let mut recoder = Recoder::new(labels);
                    for &row in rows {
                        let code = recoder.code_in(builder, row as usize);
                        builder.labels.codes.push(code);
                    }
                }
            }
        }
        self.row_count += rows.len();
    }

    /// About how much memory it holds.
    pub(crate) fn bytes(&self) -> usize {
        let numbers = self.numbers.values().map(|it| size_of_val(&it[..]));
        // Each label is there twice: in the text, and in the map that finds its code.
        let labels = self
            .labels
            .values()
            .map(|it| 2 * it.labels.text.len() + size_of_val(&it.labels.codes[..]));
        numbers.chain(labels).sum()
    }

    /// The block of the rows that have been ended.
    pub fn finish(self) -> Block {
        let mut block = Block::with_rows(self.row_count);
        for (column, mut numbers) in self.numbers {
            if numbers.iter().any(|number| !number.is_nan()) {
                numbers.resize(self.row_count, f64::NAN);
                block.set(column, Arc::new(Values::Numbers(numbers)));
            }
        }
        for (column, LabelsBuilder { mut labels, .. }) in self.labels {
            if !labels.ends.is_empty() {
                labels.codes.resize(self.row_count, 0);
                block.set(column, Arc::new(Values::Labels(labels)));
            }
        }
        block
    }

    fn numbers_of(&mut self, column: &Column) -> &mut Vec<f64> {
        let numbers = self.numbers.entry(column.clone()).or_default();
        numbers.resize(self.row_count, f64::NAN);
        numbers
    }

    fn labels_of(&mut self, column: &Column) -> &mut LabelsBuilder {
        let builder = self.labels.entry(column.clone()).or_default();
        builder.labels.codes.resize(self.row_count, 0);
        builder
    }
}
