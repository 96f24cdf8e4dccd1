//! Reads request bodies within their limits, and writes their records.

mod backlog;
mod batch;
mod body;
mod intake;
mod labels;
mod limit;
mod rate_limit;
mod sender;
mod writer;

pub use batch::{Batch, has_more_values, read_record};
pub use intake::Intake;
pub use sender::sender_address;
pub use writer::{Observers, Writer};
