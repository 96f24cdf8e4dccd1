//! Writes CSV.

use std::io::{self, Write};

/// Writes one row. Unlike the `csv` crate's own error, the result keeps the kind of an I/O error.
pub fn write_row(out: &mut csv::Writer<impl Write>, cells: impl IntoIterator<Item = String>) -> io::Result<()> {
    out.write_record(cells).map_err(|error| match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    })
}
