//! The settings of a timeline.

use crate::dialect::CustomDialect;
use crate::reader::Pace;

/// A gap that is longer than this is a stall, unless [`Options::stall_ms`] says otherwise.
pub const STALL_MS: f64 = 1_000.0;

/// Settings of a [`Timeline`](crate::Timeline).
#[non_exhaustive]
pub struct Options {
    /// A gap above this is a stall.
    pub stall_ms: f64,
    /// How fast the reader reads.
    pub pace: Pace,
    /// The app's own events. They are tried before the dialects that firstink knows.
    pub dialect: Option<CustomDialect>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            stall_ms: STALL_MS,
            pace: Pace::default(),
            dialect: None,
        }
    }
}
