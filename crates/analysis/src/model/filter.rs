//! Which rows a table is asked for.

use std::ops::Range;

use super::column::Column;

/// A test that a row passes or fails.
#[derive(Clone, Debug, PartialEq)]
pub enum Filter {
    /// The row's label is one of these. The empty text also stands for no label.
    OneOf(Column, Vec<String>),
    /// The row's label is none of these, or the row has no label.
    NoneOf(Column, Vec<String>),
    /// The row has a number in this range.
    Within(Column, Range<f64>),
    /// The row has no number, or one that is at least this.
    NotBelow(Column, f64),
    /// The row's serial is in this sorted list.
    Among(Vec<u64>),
    /// The row's serial is not in this sorted list.
    NotAmong(Vec<u64>),
}

impl Filter {
    pub(crate) fn is(column: Column, label: &str) -> Self {
        Self::OneOf(column, vec![label.into()])
    }

    pub(crate) fn lacks_number(column: Column) -> Self {
        Self::NotBelow(column, f64::MAX)
    }

    pub(crate) fn has_number(column: Column) -> Self {
        Self::Within(column, f64::NEG_INFINITY..f64::INFINITY)
    }
}
