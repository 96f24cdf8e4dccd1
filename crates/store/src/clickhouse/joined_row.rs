//! A joined row as the table `joined` takes it.

use firstink_analysis::Cells;
use firstink_analysis::table::{Column, List, RowRef};
use firstink_core::Field;

use super::binary::Writer;
use super::row::Location;
use super::tables::joined_columns;

/// What a row of `joined` holds beside its location and its version.
#[derive(Clone, Copy)]
pub struct JoinedRow<'a> {
    pub cells: RowRef<'a>,
    /// The start of its own record, by which it is deleted.
    pub start_ms: Option<f64>,
}

/// Writes rows with the columns that [`Table::Joined`](super::tables::Table::Joined) lists.
pub struct JoinedWriter {
    columns: Vec<Column>,
    version: u64,
}

impl JoinedWriter {
    pub fn new(version: u64) -> Self {
        Self {
            columns: joined_columns().collect(),
            version,
        }
    }

    /// With `None`, this writes a void row: a tombstone that only hides the other rows in its location.
    pub fn write(&self, location: Location, joined: Option<JoinedRow>) -> Writer {
        let mut row = location.versioned_row(self.version, joined);
        row.nullable_f64(joined.and_then(|joined| joined.start_ms));
        let cells = joined.map(|joined| joined.cells);
        let tag_names = cells.map_or_else(Vec::new, |it| it.names(List::Tags));
        let tag_value = |index| cells?.str(&Column::Item(List::Tags, index));
        let tag_values: Vec<_> = (0..tag_names.len()).filter_map(tag_value).collect();
        for column in &self.columns {
            if *column == Column::Field(Field::Tags) {
                row.nullable_text(tags_as_json(&tag_names, &tag_values).as_deref());
            } else if column.is_numeric() {
                row.nullable_f64(cells.and_then(|it| it.number(column)));
            } else {
                row.nullable_text(cells.and_then(|it| it.str(column)));
            }
        }
        row.texts(&tag_names);
        row.texts(&tag_values);
        for list in [List::Segments, List::Layers] {
            let length = cells.map_or(0, |it| it.names(list).len());
            row.length(length);
            for index in 0..length {
                let number = cells.and_then(|it| it.number(&Column::Item(list, index)));
                row.put(number.unwrap_or(f64::NAN).to_le_bytes());
            }
        }
        row
    }
}

fn tags_as_json(names: &[String], values: &[&str]) -> Option<String> {
    let tags: serde_json::Value = names.iter().zip(values.iter().copied()).collect();
    (!names.is_empty()).then(|| tags.to_string())
}
