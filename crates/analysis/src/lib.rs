//! Records in, answers out. There is no I/O here, so the same code runs in the CLI, in the
//! collector and in a page.

mod dimension;
mod metric;
mod report;
mod sample;
mod sheet;
mod time;

pub use dimension::Dimension;
pub use metric::Metric;
pub use report::{Query, Report, Row};
pub use sheet::{InvalidSheet, SheetRow, decode_text, read_sheet, text_cell};
pub use time::{parse_since, start_ms};

/// Why a query cannot be run. The message says what would be accepted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct InvalidQuery(String);
