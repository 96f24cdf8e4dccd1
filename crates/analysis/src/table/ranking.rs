//! The first few rows of each group, in the order of a column.

use std::collections::HashMap;

use super::aggregate::{MAX_GROUPS, too_many_groups};
use crate::model::column::Column;
use crate::model::error::QueryError;
use crate::model::group_key::{GroupKey, KeyValue};
use crate::stats::sorting::Sorting;

/// Which rows come first. Rows with equal numbers go by their serial.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// Rows without a number come first, and then the lowest numbers.
    Ascending,
    /// The highest numbers come first.
    Descending,
}

/// Which rows are sought.
#[derive(Clone, Debug)]
pub struct Ranking {
    /// The column of numbers that they are sorted by.
    pub by: Column,
    /// The direction of the sort.
    pub order: Order,
    /// What tells the groups apart. Without keys, all rows are one group.
    pub per: Vec<GroupKey>,
    /// How many rows of each group are wanted.
    pub count: usize,
}

/// One row that was found.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Ranked {
    /// The row's number, or minus infinity if it has none.
    pub number: f64,
    /// Its serial.
    pub serial: u64,
}

/// Collects the rows of a [`Ranking`].
pub struct TopRows<'a> {
    ranking: &'a Ranking,
    groups: HashMap<Vec<KeyValue>, Vec<Ranked>>,
}

impl Order {
    pub(crate) fn is_before(self, a: f64, b: f64) -> bool {
        match self {
            Self::Ascending => a < b,
            Self::Descending => a > b,
        }
    }
}

impl Ranking {
    /// Keeps the first of these rows, in order.
    pub(crate) fn keep_first(&self, rows: &mut Vec<Ranked>) {
        rows.order_by(|a, b| a.number.total_cmp(&b.number).then(a.serial.cmp(&b.serial)));
        if self.order == Order::Descending {
            rows.reverse();
        }
        rows.truncate(self.count);
    }
}

impl<'a> TopRows<'a> {
    /// Creates an empty collection.
    pub fn new(ranking: &'a Ranking) -> Self {
        Self {
            ranking,
            groups: HashMap::new(),
        }
    }

    /// Offers some rows of a group.
    pub fn offer(&mut self, key: Vec<KeyValue>, rows: &[Ranked]) -> Result<(), QueryError> {
        self.groups.entry(key).or_default().extend(rows);
        if self.groups.len() > MAX_GROUPS {
            return Err(too_many_groups());
        }
        Ok(())
    }

    /// Returns the rows group by group, each group in order.
    pub fn finish(self) -> Vec<Ranked> {
        let mut all = Vec::new();
        for mut rows in self.groups.into_values() {
            self.ranking.keep_first(&mut rows);
            all.extend(rows);
        }
        all
    }
}
