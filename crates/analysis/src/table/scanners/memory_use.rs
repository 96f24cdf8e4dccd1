//! Keeps a query within its memory.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::model::error::QueryError;
use crate::table::aggregate::too_large;

/// What a group takes beside its values: its key, and its place in two maps.
pub const GROUP_BYTES: usize = 300;

/// The memory that all threads of a query hold together.
pub struct MemoryUse {
    bytes: AtomicUsize,
    most: usize,
}

impl MemoryUse {
    pub fn new(most: usize) -> Self {
        Self {
            bytes: AtomicUsize::new(0),
            most,
        }
    }

    /// Records that a thread now holds `bytes`. `peak` is the most that it has held so far.
    pub fn update(&self, peak: &mut usize, bytes: usize) -> Result<(), QueryError> {
        let more = bytes.saturating_sub(*peak);
        *peak += more;
        if self.bytes.fetch_add(more, Relaxed) + more > self.most {
            return Err(too_large(self.most));
        }
        Ok(())
    }
}
