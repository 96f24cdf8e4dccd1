//! Weighted counts, distributions, percentiles and intervals. Nothing here knows how a request is recorded.

pub mod bins;
pub mod change;
pub mod clusters;
pub mod count;
pub mod distribution;
pub mod figures;
pub mod proportion;
pub mod round_numbers;
pub mod sample;
pub mod sequential;
pub mod sorting;
pub mod survival;
pub mod weights;
