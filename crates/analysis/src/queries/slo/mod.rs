//! What each surface promises, and how much of its error budget is left.

pub mod alerts;
pub mod settings;
pub mod standing;
