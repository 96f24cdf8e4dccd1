//! Records from files: our own, nginx's JSON access log, and other tools' results.
//!
//! [`FileReader`] tells CSV from JSON. `csv_file` and `json_file` then find the rows, `table` or one
//! of the `tools` makes a record of each, and `finish` checks that record and gives it an id.

mod columns;
mod csv_file;
mod dates;
mod documents;
mod error;
mod file_reader;
mod finish;
mod json_file;
mod labels;
mod layout;
mod locale;
mod log;
mod mapping;
mod nginx;
mod numbers;
mod part;
mod row;
mod table;
mod tools;
mod words;

pub use error::{Cause, ImportError, Interface};
pub use file_reader::{Entry, FileReader, read_file};
pub use log::LogReader;
pub use mapping::{InvalidMapping, Mapping};
