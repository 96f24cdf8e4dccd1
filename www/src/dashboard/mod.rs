//! What the collector has stored, for those who run the service.

mod address;
mod components;
mod sample_traffic;
mod scales;
mod use_collector;
mod words;

pub use components::DashboardPage;
