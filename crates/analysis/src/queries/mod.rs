//! The analyses. Each takes a query and a table of joined rows.

pub mod budget;
mod contrast;
pub mod dashboard;
pub mod diagnosis;
pub mod estimate;
pub mod group;
pub mod joined;
pub mod limit;
pub mod missing;
pub mod patience;
pub mod query;
pub mod record_filter;
pub mod report;
mod routing;
mod scope;
pub mod slo;
pub mod slowest;
mod summary;
mod surfaces;
mod visits;
mod workload;
