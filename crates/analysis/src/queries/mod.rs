//! The analyses. Each takes a query and a table of joined rows.

pub mod budget;
mod contrast;
pub mod diagnosis;
mod drawn;
pub mod estimate;
pub mod joined;
pub mod limit;
pub mod overview;
pub mod query;
pub mod report;
mod routing;
mod scope;
pub mod slo;
pub mod slowest;
mod summary;
mod work;
