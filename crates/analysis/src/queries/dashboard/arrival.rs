//! What a collector was sent since it started. The collector counts it, and the page Sources shows it.

use serde::{Deserialize, Serialize};

/// All that came on one route from one origin, and met the same fate.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Arrival {
    pub route: String,
    /// The site of the pages that sent it.
    pub origin: Option<String>,
    pub reception: Reception,
    /// How many batches, or how many records if single ones could not be read.
    pub count: u64,
    /// In Unix ms.
    pub latest_ms: f64,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Reception {
    Accepted,
    /// The collector's `origins` do not have the page's.
    UnlistedOrigin,
    /// The whole batch was refused, for this cause.
    Refused(String),
    /// Single records of a batch could not be read, for this cause.
    Unreadable(String),
}
