//! Writes CSV.

use std::io::{self, Write};

use firstink_formats::{escape_controls, text_cell};
use indexmap::{IndexMap, IndexSet};
use serde::Serialize;
use serde_json::Value;

/// A row: each column's name with its cell.
pub type Cells = IndexMap<String, String>;

/// Flattens an object into one cell for each member.
///
/// The member `b` of an inner object `a` gets the column `a_b`. The labels in `group` keep their own names.
pub fn cells(object: &impl Serialize) -> Cells {
    let mut cells = Cells::new();
    flatten_into(&mut cells, String::new(), serde_json::json!(object));
    cells
}

fn flatten_into(cells: &mut Cells, name: String, json: Value) {
    match json {
        Value::Object(members) => {
            for (key, member) in members {
                let column = match name.as_str() {
                    "" | "group" => key,
                    _ => format!("{name}_{key}"),
                };
                flatten_into(cells, column, member);
            }
        }
        Value::Null => {
            cells.entry(name).or_default();
        }
        Value::String(text) => {
            cells.insert(name, text_cell(&text));
        }
        other => {
            cells.insert(name, escape_controls(&other.to_string()).into_owned());
        }
    }
}

/// The header names every column that a row has.
pub fn write_rows(out: impl Write, rows: &[Cells]) -> io::Result<()> {
    let mut out = csv::Writer::from_writer(out);
    let names: IndexSet<_> = rows.iter().flat_map(Cells::keys).collect();
    if !rows.is_empty() {
        write_row(&mut out, names.iter().map(|name| text_cell(name)))?;
    }
    for row in rows {
        write_row(
            &mut out,
            names
                .iter()
                .map(|&name| row.get(name).cloned().unwrap_or_default()),
        )?;
    }
    out.flush()
}

/// Writes one row. Unlike the `csv` crate's own error, the result keeps the kind of an I/O error.
fn write_row(
    out: &mut csv::Writer<impl Write>,
    cells: impl IntoIterator<Item = String>,
) -> io::Result<()> {
    out.write_record(cells)
        .map_err(|error| match error.into_kind() {
            csv::ErrorKind::Io(error) => error,
            other => io::Error::other(format!("{other:?}")),
        })
}
