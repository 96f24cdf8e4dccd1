//! Reads the columns of one block as a query needs them, each at most once.

use std::collections::HashMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::source::Blocks;
use super::values::{Bounds, LabelsBuilder, NO_LABEL, Recoder, Values};
use crate::model::column::{Column, List};
use crate::model::error::QueryError;
use crate::model::point::Vantage;

/// `None` if no row has a value in the column.
pub type Read = Result<Option<Arc<Values>>, QueryError>;

pub struct Reader<'a> {
    blocks: &'a dyn Blocks,
    block: usize,
    columns: FxHashMap<Column, Option<Arc<Values>>>,
    /// For each code of a list's names, those names.
    names: FxHashMap<List, Arc<[Vec<String>]>>,
}

impl<'a> Reader<'a> {
    pub fn new(blocks: &'a dyn Blocks, block: usize) -> Self {
        Self {
            blocks,
            block,
            columns: FxHashMap::default(),
            names: FxHashMap::default(),
        }
    }

    pub fn all_rows(&self) -> Result<Vec<u32>, QueryError> {
        self.blocks.rows(self.block)
    }

    pub fn bounds(&self, column: &Column) -> Result<Bounds, QueryError> {
        self.blocks.bounds(self.block, column)
    }

    pub fn vantage(&self) -> Option<Vantage> {
        self.blocks.vantage(self.block)
    }

    pub fn read(&mut self, column: &Column) -> Read {
        if let Some(known) = self.columns.get(column) {
            return Ok(known.clone());
        }
        let values = match column {
            Column::Tag(name) => self.tag(name)?,
            _ => self.blocks.read(self.block, column)?,
        };
        self.columns.insert(column.clone(), values.clone());
        Ok(values)
    }

    /// Any column as labels, also one of numbers such as `status`.
    pub fn read_as_labels(&mut self, column: &Column) -> Read {
        let values = self.read(column)?;
        Ok(values.map(|values| match &*values {
            Values::Numbers(numbers) => Arc::new(as_labels(numbers)),
            Values::Labels(_) => values,
        }))
    }

    /// For each code in a list's column of names, those names.
    pub fn names(&mut self, list: List) -> Result<Arc<[Vec<String>]>, QueryError> {
        if let Some(known) = self.names.get(&list) {
            return Ok(known.clone());
        }
        let values = self.read(&Column::Names(list))?;
        let names: Arc<[_]> = match values.as_deref().and_then(Values::labels) {
            Some(labels) => labels
                .dictionary()
                .map(|json| json.map(List::parse_names).unwrap_or_default())
                .collect(),
            None => [Vec::new()].into(),
        };
        self.names.insert(list, names.clone());
        Ok(names)
    }

    /// The columns of a list's items, as far as any row has them.
    pub fn item_columns(&mut self, list: List) -> Result<Vec<Column>, QueryError> {
        let longest = self.names(list)?.iter().map(Vec::len).max().unwrap_or(0);
        Ok((0..longest)
            .map(|index| Column::Item(list, index))
            .collect())
    }

    /// A tag is not the same item in every row, so its column is gathered from those of the items.
    fn tag(&mut self, name: &str) -> Read {
        let names = self.names(List::Tags)?;
        let index_in = |names: &Vec<String>| names.iter().position(|it| it == name);
        let indexes: Vec<_> = names.iter().map(index_in).collect();
        let Some(last) = indexes.iter().flatten().max().copied() else {
            return Ok(None);
        };
        // If the tag has the same index in all rows that have tags, that item's column is the
        // tag's. Code 0 is skipped, because rows without tags have no items.
        if indexes[1..].iter().all(|&index| index == Some(last)) {
            return self.read(&Column::Item(List::Tags, last));
        }
        let items: Vec<_> = (0..=last)
            .map(|index| self.read(&Column::Item(List::Tags, index)))
            .collect::<Result<_, _>>()?;
        let mut recoders: Vec<_> = items
            .iter()
            .map(|item| item.as_deref()?.labels().map(Recoder::new))
            .collect();
        let lists = self.read(&Column::Names(List::Tags))?;
        let Some(lists) = lists.as_deref().and_then(Values::labels) else {
            return Ok(None);
        };
        let mut builder = LabelsBuilder::default();
        for (row, &list) in lists.codes.iter().enumerate() {
            let recoder = indexes[list as usize].and_then(|index| recoders[index].as_mut());
            let code = recoder.map_or(NO_LABEL, |recoder| recoder.code_in(&mut builder, row));
            builder.labels.codes.push(code);
        }
        Ok(Some(Arc::new(Values::Labels(builder.labels))))
    }
}

fn as_labels(numbers: &[f64]) -> Values {
    let mut builder = LabelsBuilder::default();
    let mut known = HashMap::new();
    // Most rows have the same number as the one before, and need no lookup.
    for run in numbers.chunk_by(|a, b| a.to_bits() == b.to_bits()) {
        let number = run[0];
        let code = if number.is_nan() {
            NO_LABEL
        } else {
            *known
                .entry(number.to_bits())
                .or_insert_with(|| builder.code_of(&number.to_string()))
        };
        let codes = &mut builder.labels.codes;
        codes.resize(codes.len() + run.len(), code);
    }
    Values::Labels(builder.labels)
}
