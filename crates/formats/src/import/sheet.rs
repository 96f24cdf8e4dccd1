//! Records from CSV.

use firstink_core::{Field, Record};
use serde_json::{Map, Value};

use super::columns::{Meaning, is_foreign_duration, meaning};
use super::row::Row;
use super::spelling::Spelling;
use super::table::{self, Cell};
use super::tools::{self, Tool};
use super::{Found, Mapping, NO_FORMAT, has_content};
use crate::file_text::lines;
use crate::sheet::{best_header, has_same_letters};
use crate::{FileText, SheetRow, read_sheet};

/// What all parts of one file have in common.
pub struct Sheet<'a> {
    mappings: &'a [Mapping],
    tool: Option<&'static Tool>,
    /// The columns that are read. One that has no meaning by itself serves the tool or holds JSON.
    columns: Vec<(String, Option<Meaning>)>,
    /// The lines down to the header. They are put before each later part.
    head: String,
    spelling: Spelling,
}

impl<'a> Sheet<'a> {
    /// From the first part.
    pub fn new(part: &FileText, mappings: &'a [Mapping]) -> Result<Self, String> {
        let text = &*part.text;
        let is_mapped = |column: &str| mappings.iter().any(|it| it.starts_at(column));
        let is_known = |column: &str| is_mapped(column) || meaning(column, mappings).is_some();
        let header = best_header(text, |column| is_known(column) || tools::is_sign(column));
        if header.iter().any(|it| is_known(it) && part.has_garbled(it)) {
            return Err("its header cannot be read".into());
        }
        let is_absent = |mapping: &&Mapping| !header.iter().any(|it| mapping.starts_at(it));
        if let Some(absent) = mappings.iter().find(is_absent) {
            let column = &absent.column;
            return Err(format!("it has no column {column:?}, which --map names"));
        }
        let tool = tools::recognise(|path| header.iter().any(|it| has_same_letters(it, path)));
        let spelling = spelling_of_all_columns(text, &header);
        let columns = header.into_iter().filter_map(|name| {
            let meaning = match tool {
                Some(tool) => tool.meaning(&name, mappings),
                None if is_known(&name) => meaning(&name, mappings),
                None => return None,
            };
            Some((name, meaning))
        });
        let mut sheet = Self {
            mappings,
            tool,
            columns: columns.collect(),
            head: String::new(),
            spelling,
        };
        if tool.is_none() && !sheet.has(|_, meaning| meaning.is_duration()) {
            return Err(NO_FORMAT.into());
        }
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

    /// `name` is the file's.
    pub fn read(&self, text: &str, is_start: bool, name: &str) -> Result<Vec<Found>, String> {
        let is_foreign = self.has(|column, _| is_foreign_duration(column, self.mappings));
        // Under such a column, an empty cell says that no answer text came.
        let tells_content =
            self.has(|_, meaning| matches!(meaning, Meaning::Field(Field::FirstContentMs, _)));
        let read_plain = |row: &SheetRow| {
            let mut record = self.plain_record(row)?;
            if is_foreign && has_content(&record) {
                table::complete(&mut record, name);
                let content = [Field::FirstContentMs, Field::ContentChars];
                if tells_content && content.iter().all(|&it| record.get(it).is_none()) {
                    record.set_number(Field::ContentChars, 0.0);
                }
            }
            Ok(record)
        };
        let read = |row: &SheetRow| {
            let record = match self.tool {
                Some(tool) => self.tool_record(tool, row, name).transpose()?,
                None => read_plain(row),
            };
            Some(Found {
                unit: "line",
                number: row.line,
                request: None,
                record,
            })
        };
        Ok(self.rows(text, is_start)?.iter().filter_map(read).collect())
    }

    /// Whether the header or the map has a column like this.
    fn has(&self, is_wanted: impl Fn(&str, Meaning) -> bool) -> bool {
        let mut columns = self.columns.iter();
        columns.any(|(column, meaning)| meaning.is_some_and(|it| is_wanted(column, it)))
            || self
                .mappings
                .iter()
                .any(|it| is_wanted(&it.column, it.meaning))
    }

    fn plain_record(&self, row: &SheetRow) -> Result<Record, String> {
        let spelling = &self.spelling;
        let mut cells: Vec<_> = cells(&self.columns, row).collect();
        if self.mappings.iter().any(Mapping::is_nested) {
            let json = &self.as_object(row);
            cells.extend(table::nested_cells(Row { json, spelling }, self.mappings));
        }
        table::record(cells, spelling)
    }

    fn tool_record(
        &self,
        tool: &Tool,
        row: &SheetRow,
        name: &str,
    ) -> Result<Option<Record>, String> {
        let row = Row {
            json: &self.as_object(row),
            spelling: &self.spelling,
        };
        tool.read(row, self.mappings, name)
    }

    fn as_object(&self, row: &SheetRow) -> Value {
        let cells = self.columns.iter().zip(&row.cells);
        let members = cells.map(|((column, _), text)| (column.clone(), text.as_str().into()));
        members.collect::<Map<_, _>>().into()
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
        let text = [head, text].concat();
        let mut rows = read_sheet(&text, &names, &[]).map_err(|error| error.to_string())?;
        let lines_above = lines(head).count();
        rows.iter_mut().for_each(|row| row.line -= lines_above);
        Ok(rows)
    }
}

fn spelling_of_all_columns(text: &str, header: &[String]) -> Spelling {
    let names: Vec<_> = header.iter().map(String::as_str).collect();
    let mut spelling = Spelling::default();
    for row in read_sheet(text, &names, &[]).unwrap_or_default() {
        row.cells.iter().for_each(|cell| spelling.see_any(cell));
    }
    spelling
}

fn cells<'a>(
    columns: &'a [(String, Option<Meaning>)],
    row: &'a SheetRow,
) -> impl Iterator<Item = Cell<'a>> {
    let cells = columns.iter().zip(&row.cells);
    cells.filter_map(|((column, meaning), text)| {
        Some(Cell {
            column,
            meaning: (*meaning)?,
            text: text.into(),
        })
    })
}
