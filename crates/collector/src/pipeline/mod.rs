//! Takes decoded records and spans the rest of their way into the store.

pub mod handover;
pub mod otlp_export;
pub mod records;
pub mod spans;
