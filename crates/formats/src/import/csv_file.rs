//! Records from CSV.

use firstink_core::{Field, Record};
use serde_json::{Map, Value};

use super::columns::Meaning;
use super::error::Cause;
use super::finish::has_measurement;
use super::locale::Locale;
use super::mapping::{Mapping, is_foreign_duration, meaning};
use super::part::{ParsedRow, PartPosition};
use super::row::Row;
use super::table::{self, Cell};
use super::tools::{self, Tool};
use crate::column_name::is_same_name;
use crate::file_text::{FileText, lines};
use crate::sheet::{SheetRow, best_header, read_sheet};

/// What all parts of one file have in common.
pub struct CsvFile<'a> {
    mappings: &'a [Mapping],
    tool: Option<&'static Tool>,
    /// The columns that are read. A column without a meaning is one that the tool derives something
    /// from, or one that holds JSON into which a mapping leads.
    columns: Vec<(String, Option<Meaning>)>,
    /// The lines down to the header. They are put before each later part.
    head: String,
    locale: Locale,
}

impl<'a> CsvFile<'a> {
    /// Finds the header in the file's first part, and learns from that part's rows.
    pub fn new(part: &FileText, mappings: &'a [Mapping]) -> Result<Self, Cause> {
        let text = &*part.text;
        let is_mapped = |column: &str| mappings.iter().any(|mapping| mapping.starts_at(column));
        let is_known = |column: &str| is_mapped(column) || meaning(column, mappings).is_some();
        let header = best_header(text, |column| {
            is_known(column) || tools::is_signature_column(column)
        });
        if header
            .iter()
            .any(|column| is_known(column) && part.has_garbled(column))
        {
            return Err(Cause::Other("its header cannot be read".into()));
        }
        for mapping in mappings {
            if !header.iter().any(|column| mapping.starts_at(column)) {
                return Err(Cause::MappedColumnAbsent(mapping.column.clone()));
            }
        }

        let tool = tools::recognise(|path| header.iter().any(|column| is_same_name(column, path)));
        let locale = locale_of_all_columns(text, &header);
        let mut columns = Vec::new();
        for name in header {
            let meaning = match tool {
                Some(tool) => tool.meaning(&name, mappings),
                None if is_known(&name) => meaning(&name, mappings),
                None => continue,
            };
            columns.push((name, meaning));
        }
        let mut file = Self {
            mappings,
            tool,
            columns,
            head: String::new(),
            locale,
        };
        if tool.is_none() && !file.has_column(|_, meaning| meaning.is_duration()) {
            return Err(Cause::UnknownFormat);
        }

        let rows = file.rows(text, PartPosition::First)?;
        let head_lines = rows.first().map_or(usize::MAX, |row| row.line - 1);
        file.head = lines(text)
            .take(head_lines)
            .flat_map(|line| [line, "\n"])
            .collect();
        file.learn_locale(&rows);
        Ok(file)
    }

    /// Learns from a later part how the file writes numbers and dates.
    pub fn scan(&mut self, text: &str) -> Result<(), String> {
        let rows = self.rows(text, PartPosition::Later)?;
        self.learn_locale(&rows);
        Ok(())
    }

    /// Reads the rows of one part.
    pub fn read(
        &self,
        text: &str,
        position: PartPosition,
        file_name: &str,
    ) -> Result<Vec<ParsedRow>, String> {
        let is_foreign = self.has_column(|column, _| is_foreign_duration(column, self.mappings));
        let has_first_content_column = self
            .has_column(|_, meaning| matches!(meaning, Meaning::Field(Field::FirstContentMs, _)));
        let read_plain = |row: &SheetRow| {
            let mut record = self.plain_record(row)?;
            if is_foreign && has_measurement(&record) {
                table::complete(&mut record, file_name);
                // Under a column for the first content, an empty cell says that no answer text came.
                if has_first_content_column
                    && record.get(Field::FirstContentMs).is_none()
                    && record.get(Field::ContentChars).is_none()
                {
                    record.set_number(Field::ContentChars, 0.0);
                }
            }
            Ok(Some(record))
        };

        let mut parsed = Vec::new();
        for row in self.rows(text, position)? {
            let record = match self.tool {
                Some(tool) => self.tool_record(tool, &row, file_name),
                None => read_plain(&row),
            };
            if let Some(record) = record.transpose() {
                parsed.push(ParsedRow {
                    unit: "line",
                    number: row.line,
                    request: None,
                    record,
                });
            }
        }
        Ok(parsed)
    }

    /// Whether the header or the mappings have a column like this.
    fn has_column(&self, is_wanted: impl Fn(&str, Meaning) -> bool) -> bool {
        for (column, meaning) in &self.columns {
            if meaning.is_some_and(|meaning| is_wanted(column, meaning)) {
                return true;
            }
        }
        self.mappings
            .iter()
            .any(|mapping| is_wanted(&mapping.column, mapping.meaning))
    }

    fn plain_record(&self, row: &SheetRow) -> Result<Record, String> {
        let locale = &self.locale;
        let mut cells: Vec<_> = cells(&self.columns, row).collect();
        if self.mappings.iter().any(Mapping::is_nested) {
            let json = &self.as_object(row);
            cells.extend(table::nested_cells(Row { json, locale }, self.mappings));
        }
        table::record(cells, locale)
    }

    fn tool_record(
        &self,
        tool: &Tool,
        row: &SheetRow,
        file_name: &str,
    ) -> Result<Option<Record>, String> {
        let row = Row {
            json: &self.as_object(row),
            locale: &self.locale,
        };
        tool.read(row, self.mappings, file_name)
    }

    fn as_object(&self, row: &SheetRow) -> Value {
        let cells = self.columns.iter().zip(&row.cells);
        let members = cells.map(|((column, _), text)| (column.clone(), text.as_str().into()));
        members.collect::<Map<_, _>>().into()
    }

    fn learn_locale(&mut self, rows: &[SheetRow]) {
        for row in rows {
            for cell in cells(&self.columns, row) {
                cell.update_locale(&mut self.locale);
            }
        }
    }

    /// The rows of one part. Their line numbers count from the start of `text`.
    fn rows(&self, text: &str, position: PartPosition) -> Result<Vec<SheetRow>, String> {
        let names: Vec<_> = self.columns.iter().map(|(name, _)| name.as_str()).collect();
        let head = match position {
            PartPosition::First => "",
            PartPosition::Later => &self.head,
        };
        let text = [head, text].concat();
        let mut rows = read_sheet(&text, &names, &[]).map_err(|error| error.to_string())?;
        let lines_above = lines(head).count();
        for row in &mut rows {
            row.line -= lines_above;
        }
        Ok(rows)
    }
}

/// What all columns show of the locale, including those that are not imported.
fn locale_of_all_columns(text: &str, header: &[String]) -> Locale {
    let names: Vec<_> = header.iter().map(String::as_str).collect();
    let mut locale = Locale::default();
    for row in read_sheet(text, &names, &[]).unwrap_or_default() {
        for cell in &row.cells {
            locale.observe_any(cell);
        }
    }
    locale
}

/// The cells of a row whose columns have a meaning.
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
