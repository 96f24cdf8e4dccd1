//! CSV that a spreadsheet opens safely.

use std::io::{self, Write};

/// Writes one row. Unlike the `csv` crate's own error, the result keeps the kind of an I/O error.
pub fn write_row(out: &mut csv::Writer<impl Write>, cells: impl IntoIterator<Item = String>) -> io::Result<()> {
    out.write_record(cells).map_err(|error| match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    })
}

/// Puts an apostrophe before text that a spreadsheet would run as a formula. Text that starts with
/// an apostrophe gets one too, so that removing the first one always gives the text back.
pub fn text_cell(text: &str) -> String {
    let is_risky = text.starts_with(['\t', '\r', '\'']) || text.trim_start().starts_with(['=', '+', '-', '@']);
    format!("{}{text}", if is_risky { "'" } else { "" })
}
