//! What each surface promises, and how much of its error budget is left.

pub mod alerts;
pub mod history;
pub mod settings;
pub mod standing;
