//! Writes CSV.

use std::io::{self, Write};

use firstink_formats::{escape_controls, text_cell};
use indexmap::{IndexMap, IndexSet};
use serde::Serialize;
use serde_json::Value;

/// A row: each column's name with its cell.
pub type Cells = IndexMap<String, String>;

/// A cell for each member. One of an inner object goes by both names, and a label of `group` by its own.
pub fn cells(object: &impl Serialize) -> Cells {
    fn add(cells: &mut Cells, name: String, json: Value) {
        match json {
            Value::Object(members) => members.into_iter().for_each(|(key, json)| {
                add(
                    cells,
                    if ["", "group"].contains(&name.as_str()) {
                        key
                    } else {
                        format!("{name}_{key}")
                    },
                    json,
                )
            }),
            Value::Null => drop(cells.entry(name).or_default()),
            Value::String(text) => drop(cells.insert(name, text_cell(&text))),
            other => drop(cells.insert(name, escape_controls(&other.to_string()).into_owned())),
        }
    }
    let mut cells = Cells::new();
    add(&mut cells, String::new(), serde_json::json!(object));
    cells
}

/// The header names every column that a row has.
pub fn write_rows(out: impl Write, rows: &[Cells]) -> io::Result<()> {
    let (mut out, names) = (
        csv::Writer::from_writer(out),
        rows.iter().flat_map(Cells::keys).collect::<IndexSet<_>>(),
    );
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
