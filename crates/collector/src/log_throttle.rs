//! Limits how often a message is logged, so that no sender can fill the log.

use std::sync::atomic::{AtomicI64, Ordering};

use crate::clock::now_ms;

pub struct LogThrottle {
    /// The Unix second of the latest call.
    last_second: AtomicI64,
}

impl LogThrottle {
    pub const fn new() -> Self {
        Self {
            last_second: AtomicI64::new(0),
        }
    }

    /// Returns true at most once a second.
    pub fn allows(&self) -> bool {
        let now = now_ms() as i64 / 1000;
        self.last_second.swap(now, Ordering::Relaxed) != now
    }
}
