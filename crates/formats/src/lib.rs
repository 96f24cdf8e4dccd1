//! Reads files as people have them: our own records, other tools' exports, logs and spreadsheets.
//! There is no I/O here, so the same code runs in the CLI and in a page.

mod column_name;
mod escape;
mod file_text;
mod import;
mod provider_message;
mod sheet;
mod vote;

pub use escape::{escape_controls, is_control};
pub use file_text::FileText;
pub use import::{
    Cause, Entry, FileReader, ImportError, Interface, InvalidMapping, LogReader, Mapping, read_file,
};
pub use provider_message::provider_message;
pub use sheet::{InvalidSheet, SheetRow, read_sheet, text_cell};
pub use vote::Vote;
