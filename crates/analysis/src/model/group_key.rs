//! What tells groups of rows apart.

use super::cells::Cells;
use super::column::{Column, Derived};

/// Rows are in one group if they agree in all of its keys.
#[derive(Clone, Debug, PartialEq)]
pub enum GroupKey {
    /// The value of a column, as a label.
    Label(Column),
    /// The index of the step of time that the request starts in.
    Step {
        /// When step 0 begins, in Unix ms.
        from_ms: f64,
        /// How long each step is.
        step_ms: f64,
    },
    /// The index of the band that a column's number lies in: how many of these sorted edges it has
    /// reached.
    Band(Column, Vec<f64>),
}

/// A group's value for one [`GroupKey`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum KeyValue {
    /// Its rows have no value in the column.
    None,
    /// A label.
    Label(String),
    /// The index of a step or a band.
    Index(i64),
}

impl GroupKey {
    /// With this among the keys, the weights in a group are about the same.
    pub(crate) const WEIGHT_CLASS: Self = Self::Label(Column::Derived(Derived::WeightClass));

    /// Its value for one row.
    pub(crate) fn value_of(&self, row: &impl Cells) -> KeyValue {
        let value = match self {
            Self::Label(column) => row.label(column).map(|it| KeyValue::Label(it.into_owned())),
            _ => row
                .number(self.column())
                .and_then(|number| self.index_of(number))
                .map(KeyValue::Index),
        };
        value.unwrap_or(KeyValue::None)
    }

    /// The column that it reads.
    pub fn column(&self) -> &Column {
        match self {
            Self::Label(column) | Self::Band(column, _) => column,
            Self::Step { .. } => &Column::TIME,
        }
    }

    /// The step or the band of a number. `None` for a key that is a label.
    #[inline]
    pub(crate) fn index_of(&self, number: f64) -> Option<i64> {
        match self {
            Self::Label(_) => None,
            Self::Step { from_ms, step_ms } => Some(((number - from_ms) / step_ms).floor() as i64),
            Self::Band(_, edges) => Some(edges.partition_point(|&edge| edge <= number) as i64),
        }
    }
}

impl KeyValue {
    pub(crate) fn label(&self) -> Option<&str> {
        match self {
            Self::Label(label) => Some(label),
            _ => None,
        }
    }

    pub(crate) fn index(&self) -> Option<i64> {
        match self {
            Self::Index(index) => Some(*index),
            _ => None,
        }
    }
}
