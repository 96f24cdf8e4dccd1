//! Records from CSV.

use firstink_core::Field;

use super::columns::{Meaning, is_foreign_duration, meaning};
use super::spelling::Spelling;
use super::table::{self, Cell};
use super::{Mapping, Rows, has_content, lines};
use crate::sheet::{best_header, letters};
use crate::{SheetRow, read_sheet};

/// What all parts of one file have in common.
pub struct Sheet<'a> {
    mappings: &'a [Mapping],
    columns: Vec<(String, Meaning)>,
    /// The lines down to the header. They are put before each later part.
    head: String,
    spelling: Spelling,
}

impl<'a> Sheet<'a> {
    /// From the first part.
    pub fn new(text: &str, mappings: &'a [Mapping]) -> Result<Self, String> {
        let header = best_header(text, |column| meaning(column, mappings).is_some());
        let is_absent = |mapping: &&Mapping| {
            header
                .iter()
                .all(|column| letters(column) != letters(&mapping.column))
        };
        if let Some(absent) = mappings.iter().find(is_absent) {
            return Err(format!(
                "it has no column {:?}, which --map names",
                absent.column
            ));
        }
        let columns: Vec<_> = header
            .into_iter()
            .filter_map(|name| meaning(&name, mappings).map(|it| (name, it)))
            .collect();
        if !columns.iter().any(|(_, meaning)| meaning.is_duration()) {
            return Err("it is not JSON, and no column holds a duration that firstink knows, such as ttft_ms. Name one with --map first_token_ms=COLUMN".into());
        }
        let mut sheet = Self {
            mappings,
            columns,
            head: String::new(),
            spelling: Spelling::default(),
        };
        let rows = sheet.rows(text, true)?;
        let head = lines(text).take(rows.first().map_or(usize::MAX, |row| row.line - 1));
        sheet.head = head.flat_map(|line| [line, "\n"]).collect();
        sheet.see(&rows);
        Ok(sheet)
    }

    /// Looks at a later part.
    pub fn survey(&mut self, text: &str) -> Result<(), String> {
        self.rows(text, false).map(|rows| self.see(&rows))
    }

    pub fn read(&self, text: &str, is_start: bool, name: &str) -> Result<Rows, String> {
        let is_foreign = self
            .columns
            .iter()
            .any(|(column, _)| is_foreign_duration(column, self.mappings));
        // Under such a column, an empty cell says that no answer text came.
        let tells_content = self
            .columns
            .iter()
            .any(|(_, it)| matches!(it, Meaning::Field(Field::FirstContentMs, _)));
        let read = |row: &SheetRow| {
            let mut record = table::record(cells(&self.columns, row), &self.spelling)?;
            if is_foreign && has_content(&record) {
                table::complete(&mut record, name);
                if tells_content
                    && [Field::FirstContentMs, Field::ContentChars]
                        .iter()
                        .all(|&it| record.get(it).is_none())
                {
                    record.set_number(Field::ContentChars, 0.0);
                }
            }
            Ok(record)
        };
        Ok(self
            .rows(text, is_start)?
            .iter()
            .map(|row| ("line", row.line, read(row)))
            .collect())
    }

    fn see(&mut self, rows: &[SheetRow]) {
        rows.iter()
            .flat_map(|row| cells(&self.columns, row))
            .for_each(|cell| cell.show_to(&mut self.spelling));
    }

    /// Their lines count from the start of `text`.
    fn rows(&self, text: &str, is_start: bool) -> Result<Vec<SheetRow>, String> {
        let names: Vec<_> = self.columns.iter().map(|(name, _)| name.as_str()).collect();
        let head = if is_start { "" } else { &self.head };
        let (mut rows, above) = (
            read_sheet(&[head, text].concat(), &names, &[]).map_err(|it| it.to_string())?,
            lines(head).count(),
        );
        rows.iter_mut().for_each(|row| row.line -= above);
        Ok(rows)
    }
}

fn cells<'a>(
    columns: &'a [(String, Meaning)],
    row: &'a SheetRow,
) -> impl Iterator<Item = Cell<'a>> {
    columns
        .iter()
        .zip(&row.cells)
        .map(|((column, meaning), text)| Cell {
            column,
            meaning: *meaning,
            text,
        })
}
