//! The one mergeable aggregate: for each group of rows, the weighted values of a column.

use std::collections::BTreeMap;

use crate::model::column::Column;
use crate::model::error::{InvalidQuery, QueryError};
use crate::model::group_key::{GroupKey, KeyValue};
use crate::stats::count::Count;
use crate::stats::distribution::{Distribution, Precision};

/// A query may make this many groups by its own labels.
pub const MAX_GROUPS: usize = 20_000;

/// An analysis splits each of those further, such as by outcome, into at most this many in all.
pub const MAX_CELLS: usize = 5 * MAX_GROUPS;

/// How rows are grouped, and what is measured in each group.
#[derive(Clone, Debug)]
pub struct Aggregation {
    /// What tells the groups apart.
    pub keys: Vec<GroupKey>,
    /// What is measured. Without a measure, the rows are only counted.
    pub measure: Option<Measure>,
}

/// The number that is taken from each row.
#[derive(Clone, Debug)]
pub struct Measure {
    /// The column that has it.
    pub value: Column,
    /// The column that is taken for a row without a value, such as how long someone waited in vain.
    pub stand_in: Option<Column>,
    /// Whether the numbers may be rounded.
    pub precision: Precision,
}

/// The rows of one group. Each is in exactly one of the three parts.
#[derive(Clone, Debug, Default)]
pub struct Measured {
    /// The rows that have a value.
    pub values: Distribution,
    /// The rows that have a stand-in instead.
    pub stand_ins: Distribution,
    /// The rows that have neither, or all rows if nothing is measured.
    pub others: Count,
}

/// The groups that have rows, by their values of the keys.
#[derive(Debug, Default)]
pub struct Aggregate(pub BTreeMap<Vec<KeyValue>, Measured>);

impl Aggregation {
    pub(crate) fn counting(keys: Vec<GroupKey>) -> Self {
        Self {
            keys,
            measure: None,
        }
    }
}

impl Measured {
    pub(crate) fn bytes(&self) -> usize {
        size_of::<Self>() + self.values.bytes() + self.stand_ins.bytes()
    }
}

impl Aggregate {
    /// Adds rows to a group.
    pub fn merge(&mut self, key: Vec<KeyValue>, more: Measured) -> Result<(), QueryError> {
        if let Some(known) = self.0.get_mut(&key) {
            known.values.merge(&more.values);
            known.stand_ins.merge(&more.stand_ins);
            known.others.merge(more.others);
            return Ok(());
        }
        if self.0.len() == MAX_CELLS {
            return Err(too_many_groups());
        }
        self.0.insert(key, more);
        Ok(())
    }
}

/// The error for a query that exceeds [`MAX_GROUPS`] or [`MAX_CELLS`].
pub fn too_many_groups() -> QueryError {
    QueryError::Invalid(InvalidQuery(format!(
        "this makes too many groups (at most {MAX_GROUPS}, or {MAX_CELLS} once they are split by outcome and \
         cache); group by fewer labels, or by none that holds ids, or add a filter"
    )))
}

/// The error for a query that exceeds [`Limits::bytes`](super::Limits::bytes).
pub fn too_large(bytes: usize) -> QueryError {
    QueryError::Invalid(InvalidQuery(format!(
        "this takes over {} MB; group by fewer labels, add a filter, or leave out `exact`",
        bytes / 1_000_000
    )))
}
