//! What every scanner does.

use crate::model::error::QueryError;
use crate::table::reader::Reader;

pub trait Scanner {
    /// Whether neither this block nor any later one can change the result.
    fn is_done(&self, _: &Reader) -> Result<bool, QueryError> {
        Ok(false)
    }

    /// Takes the rows of a block that have passed the filters.
    fn take(&mut self, reader: &mut Reader, rows: &[u32]) -> Result<(), QueryError>;
}
