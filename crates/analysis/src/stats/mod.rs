//! Weighted counts, distributions and percentiles. Nothing here knows of requests.

pub mod bins;
pub mod count;
pub mod distribution;
pub mod figures;
pub mod sample;
pub mod sorting;
