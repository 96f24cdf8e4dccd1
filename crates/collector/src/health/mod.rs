//! How the collector itself is doing: whether it is ready, and its own series in `/metrics`.

mod readiness;
mod series;
mod survey;

pub use readiness::Readiness;
pub use series::{Health, Rejection};
pub use survey::Survey;
