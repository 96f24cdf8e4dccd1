//! What the collector has stored.

mod stored_table;
mod use_stored;
mod welcome;

pub use stored_table::StoredTable;
pub use welcome::Welcome;
