//! Single rows, for what an aggregate cannot say: all of a scope's, or an even sample if they are many.

use super::scope::Scope;
use crate::model::column::{Column, List};
use crate::model::error::QueryError;
use crate::model::filter::Filter;
use crate::stats::sorting::Sorting;
use crate::table::block::Block;
use crate::table::memory::Rows;
use crate::table::source::Table;

/// No more tags are looked at.
pub const MAX_TAG_NAMES: usize = 100;

pub struct Drawn {
    pub rows: Block,
    /// The share of the scope's rows that these are.
    pub share: f64,
    /// The columns of the tags that they have.
    pub tags: Vec<Column>,
}

impl Drawn {
    /// The rows have `more` columns beside their time, their weight, their tags and those of the scope's metric.
    pub fn from(scope: &Scope, more: Vec<Column>) -> Result<Self, QueryError> {
        let mut columns = more;
        columns.extend([
            Column::SERIAL,
            Column::TIME,
            Column::SAMPLE_RATE,
            Column::Names(List::Tags),
            scope.metric.column(),
            scope.metric.ending_column(),
        ]);
        columns.extend(scope.metric.stand_in());
        columns.order_by(Ord::cmp);
        columns.dedup();
        let share = (scope.table.limits().exact_rows as f64 / scope.row_count as f64).min(1.0);
        let lot = (share < 1.0).then_some(Filter::Drawn(share));
        let mut rows = scope.table.select(&scope.narrowed(lot).filters, &columns)?;

        let tags = tags_of(&rows);
        let tag_values = Rows::from(vec![rows.clone()]).select(&[], &tags)?;
        for tag in &tags {
            if let Some(values) = tag_values.column(tag) {
                rows.set(tag.clone(), values.clone());
            }
        }
        Ok(Self { rows, share, tags })
    }
}

fn tags_of(rows: &Block) -> Vec<Column> {
    let lists = rows.column(&Column::Names(List::Tags));
    let lists = lists.and_then(|values| values.labels());
    let lists = lists
        .iter()
        .flat_map(|labels| labels.dictionary())
        .flatten();
    let mut names: Vec<_> = lists.flat_map(List::parse_names).collect();
    names.order_by(Ord::cmp);
    names.dedup();
    names
        .into_iter()
        .take(MAX_TAG_NAMES)
        .map(Column::Tag)
        .collect()
}
