//! Counts the labels of some columns.

use super::scanner::Scanner;
use crate::model::column::Column;
use crate::model::error::QueryError;
use crate::table::label_counts::LabelCounts;
use crate::table::reader::Reader;
use crate::table::values::{FIRST_LABEL, Values};

pub struct LabelCounter<'a> {
    columns: &'a [Column],
    containing: &'a str,
    pub counts: Vec<LabelCounts>,
}

impl<'a> LabelCounter<'a> {
    pub fn new(columns: &'a [Column], containing: &'a str) -> Self {
        Self {
            columns,
            containing,
            counts: columns.iter().map(|_| LabelCounts::default()).collect(),
        }
    }
}

impl Scanner for LabelCounter<'_> {
    fn take(&mut self, reader: &mut Reader, rows: &[u32]) -> Result<(), QueryError> {
        let is_wanted = |label: &str| match self.containing {
            "" => !label.is_empty(),
            text => label.to_lowercase().contains(text),
        };
        for (column, counts) in self.columns.iter().zip(&mut self.counts) {
            let values = reader.read_as_labels(column)?;
            let Some(labels) = values.as_deref().and_then(Values::labels) else {
                continue;
            };
            let mut by_code = vec![0; labels.code_count()];
            if labels.is_constant() {
                by_code[FIRST_LABEL as usize] = rows.len() as u64;
            } else {
                for &row in rows {
                    by_code[labels.codes[row as usize] as usize] += 1;
                }
            }
            for (label, count) in labels.dictionary().zip(by_code) {
                if let Some(label) = label.filter(|label| count > 0 && is_wanted(label)) {
                    counts.add(label, count);
                }
            }
        }
        Ok(())
    }
}
