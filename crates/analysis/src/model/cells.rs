//! One joined row, whether it is worked out from records or read from a table.

use std::borrow::Cow;

use super::column::Column;

/// The values of one joined row.
pub trait Cells {
    /// The value in a column of labels.
    fn text(&self, column: &Column) -> Option<Cow<'_, str>>;

    /// The value in a column of numbers.
    fn number(&self, column: &Column) -> Option<f64>;

    /// The value in any column, as a label.
    fn label(&self, column: &Column) -> Option<Cow<'_, str>> {
        if column.is_numeric() {
            Some(self.number(column)?.to_string().into())
        } else {
            self.text(column)
        }
    }

    /// How many requests the row stands for.
    fn weight(&self) -> f64 {
        1.0 / self.number(&Column::SAMPLE_RATE).unwrap_or(1.0)
    }
}
