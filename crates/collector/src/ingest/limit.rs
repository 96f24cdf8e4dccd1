//! One of the settings in `[limits]`.

use crate::error::ApiError;

#[derive(Clone, Copy)]
pub struct Limit {
    pub max: usize,
    /// The setting's name, which errors quote.
    pub setting: &'static str,
}

impl Limit {
    pub fn new(setting: &'static str, max: usize) -> Self {
        Self { max, setting }
    }

    pub fn check_record_count(self, count: usize) -> Result<(), ApiError> {
        let Self { max, setting } = self;
        if count > max {
            return Err(ApiError::too_large(format!(
                "the batch has {count} records, and limits.{setting} is {max}"
            )));
        }
        Ok(())
    }
}
