//! Copies some columns of the rows.

use super::memory_use::MemoryUse;
use super::scanner::Scanner;
use crate::model::column::Column;
use crate::model::error::QueryError;
use crate::table::block::Block;
use crate::table::builder::BlockBuilder;
use crate::table::reader::Reader;

pub struct Selector<'a> {
    columns: &'a [Column],
    builder: BlockBuilder,
    memory: &'a MemoryUse,
    peak_bytes: usize,
}

impl<'a> Selector<'a> {
    pub fn new(columns: &'a [Column], memory: &'a MemoryUse) -> Self {
        Self {
            columns,
            builder: BlockBuilder::default(),
            memory,
            peak_bytes: 0,
        }
    }

    pub fn append_to(self, all: &mut BlockBuilder) {
        let part = self.builder.finish();
        all.append(&part, &Vec::from_iter(0..part.row_count() as u32));
    }
}

impl Scanner for Selector<'_> {
    fn take(&mut self, reader: &mut Reader, rows: &[u32]) -> Result<(), QueryError> {
        let mut columns = self.columns.to_vec();
        for column in self.columns {
            if let Column::Names(list) = column {
                columns.extend(reader.item_columns(*list)?);
            }
        }
        let mut wanted = Block::default();
        for column in columns {
            if let Some(values) = reader.read(&column)? {
                wanted.set(column, values);
            }
        }
        self.builder.append(&wanted, rows);
        self.memory
            .update(&mut self.peak_bytes, self.builder.bytes())
    }
}
