//! Keeps records and their joined rows: in SQLite, or in ClickHouse beyond one machine.

mod clickhouse;
mod delete;
mod engine;
mod error;
mod joiner;
mod record_cells;
mod sqlite;
mod store;

pub use engine::{Batching, IfMissing, Progress, Status};
pub use error::Error;
pub use store::{Options, Store};
