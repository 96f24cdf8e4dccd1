//! What the collector has stored, for those who run the service.

mod address;
mod components;
mod files;
mod sample_traffic;
mod scales;
mod task;
mod use_collector;
mod words;

pub use components::DashboardPage;
