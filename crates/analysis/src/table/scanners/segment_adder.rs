//! Adds up the rows' segments.

use super::numbers::{Numbers, Weights};
use super::scanner::Scanner;
use crate::model::column::{Column, List};
use crate::model::error::QueryError;
use crate::model::group_key::GroupKey;
use crate::table::grouper::Grouper;
use crate::table::reader::Reader;
use crate::table::segment_sums::SegmentSums;

#[derive(Default)]
pub struct SegmentAdder {
    pub sums: SegmentSums,
}

impl Scanner for SegmentAdder {
    fn take(&mut self, reader: &mut Reader, rows: &[u32]) -> Result<(), QueryError> {
        let weights = Weights::read(reader)?;
        let keys = [
            GroupKey::Label(Column::Names(List::Segments)),
            GroupKey::WEIGHT_CLASS,
        ];
        let mut grouper = Grouper::new(&keys);
        let partition = grouper.partition(reader, rows)?;
        let lists = grouper.finish();
        for (group, rows) in partition.groups() {
            let names = List::parse_names(lists[group][0].label().unwrap_or_default());
            let mut sums = Vec::new();
            for index in 0..names.len() {
                let items = Numbers::read(reader, Some(&Column::Item(List::Segments, index)))?;
                let ms_of = items.by_row();
                sums.push(rows.iter().map(|&row| ms_of(row) * weights.of(row)).sum());
            }
            self.sums.add(names, weights.count(rows), &sums);
        }
        Ok(())
    }
}
