//! Which rows a table is asked for.

use std::ops::Range;

use super::column::Column;

/// A test that a row passes or fails.
#[derive(Clone, Debug, PartialEq)]
pub enum Filter {
    /// Its label is one of these. The empty text also stands for no label.
    OneOf(Column, Vec<String>),
    /// Its label is none of these, or it has no label.
    NoneOf(Column, Vec<String>),
    /// It has a number, and that lies in this range.
    Within(Column, Range<f64>),
    /// It has no number, or one that is at least this.
    NotBelow(Column, f64),
    /// Its serial is among these, which are sorted.
    Among(Vec<u64>),
    /// Its serial is not among these, which are sorted.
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
