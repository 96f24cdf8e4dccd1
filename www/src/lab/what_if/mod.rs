//! What a reasoning budget or an agent's loop does to the wait. This is arithmetic, not a measurement.

mod page;
mod workload;

pub use page::WhatIfPage;
