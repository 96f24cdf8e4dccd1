//! The numbers and the weights of a block's rows.

use std::sync::Arc;

use crate::model::column::Column;
use crate::model::error::QueryError;
use crate::stats::count::Count;
use crate::table::reader::Reader;
use crate::table::values::Values;

/// A column of numbers, which the block may lack.
pub struct Numbers(Option<Arc<Values>>);

impl Numbers {
    pub fn read(reader: &mut Reader, column: Option<&Column>) -> Result<Self, QueryError> {
        let values = column.map(|column| reader.read(column)).transpose()?;
        Ok(Self(values.flatten()))
    }

    pub fn is_absent(&self) -> bool {
        self.0.is_none()
    }

    /// A function that gives a row's number, or NaN.
    pub fn by_row(&self) -> impl Fn(u32) -> f64 + Copy {
        let numbers = self.0.as_deref().map_or(&[][..], Values::numbers);
        |row| numbers.get(row as usize).copied().unwrap_or(f64::NAN)
    }
}

/// The weight of each row of a block. It is empty if all weigh 1.
pub struct Weights(Vec<f64>);

impl Weights {
    pub fn read(reader: &mut Reader) -> Result<Self, QueryError> {
        let rates = reader.read(&Column::SAMPLE_RATE)?;
        let rates = rates.as_deref().map_or(&[][..], Values::numbers);
        let weight = |&rate: &f64| if rate.is_nan() { 1.0 } else { 1.0 / rate };
        Ok(Self(rates.iter().map(weight).collect()))
    }

    #[inline]
    pub fn of(&self, row: u32) -> f64 {
        self.0.get(row as usize).copied().unwrap_or(1.0)
    }

    /// The rows in runs of equal weight, each with that weight.
    pub fn runs<'a>(&'a self, mut rows: &'a [u32]) -> impl Iterator<Item = (&'a [u32], f64)> {
        std::iter::from_fn(move || {
            let weight = self.of(*rows.first()?);
            let length = if self.0.is_empty() {
                rows.len()
            } else {
                rows.iter()
                    .take_while(|&&row| self.of(row) == weight)
                    .count()
            };
            Some((rows.split_off(..length)?, weight))
        })
    }

    pub fn count(&self, rows: &[u32]) -> Count {
        let mut count = Count::default();
        for (rows, weight) in self.runs(rows) {
            count.merge(Count::of(rows.len(), weight));
        }
        count
    }
}
