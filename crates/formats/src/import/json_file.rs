//! Records from JSON.

use std::collections::HashMap;

use firstink_core::{Field, Record};
use serde_json::Value;

use super::columns::Meaning;
use super::documents::{self, Document};
use super::error::Cause;
use super::finish::has_measurement;
use super::layout::{Layout, Rows};
use super::locale::Locale;
use super::mapping::{Mapping, meaning};
use super::nginx;
use super::part::{ParsedRow, PartPosition};
use super::row::Row;
use super::table::{self, Cell};

/// What all parts of one file have in common.
pub struct JsonFile<'a> {
    mappings: &'a [Mapping],
    layout: Layout,
}

impl<'a> JsonFile<'a> {
    /// Learns the file's layout from its first part.
    pub fn new(text: &str, mappings: &'a [Mapping]) -> Result<Self, Cause> {
        let layout = Layout::of(text, mappings)?;
        Ok(Self { mappings, layout })
    }

    /// Reads the rows of one part.
    pub fn read(
        &self,
        text: &str,
        position: PartPosition,
        file_name: &str,
    ) -> Result<Vec<ParsedRow>, String> {
        let mut meanings = HashMap::new();
        let mut parsed = Vec::new();
        for Document { unit, number, json } in documents::read(text, position)? {
            let mut add = |request, record: Result<Option<Record>, String>| {
                if let Some(record) = record.transpose() {
                    parsed.push(ParsedRow {
                        unit,
                        number,
                        request,
                        record,
                    });
                }
            };
            match json.and_then(|json| self.layout.rows(json)) {
                Err(cause) => add(None, Err(cause)),
                Ok(Rows::One(json)) => add(None, self.read_row(&json, file_name, &mut meanings)),
                Ok(Rows::Many(list)) => {
                    for (request, json) in (1..).zip(list) {
                        add(
                            Some(request),
                            self.read_row(&json, file_name, &mut meanings),
                        );
                    }
                }
            }
        }
        Ok(parsed)
    }

    /// Returns `None` for a row that is not a model's answer. `meanings` is a cache, because finding
    /// what a key means is the slowest step, and the keys repeat from row to row.
    fn read_row(
        &self,
        json: &Value,
        file_name: &str,
        meanings: &mut HashMap<String, Option<Meaning>>,
    ) -> Result<Option<Record>, String> {
        let locale = &Locale::default();
        let row = Row { json, locale };
        let (is_foreign, members) = match (self.layout, json) {
            (Layout::Tool(tool), Value::Object(_)) => {
                return tool.read(row, self.mappings, file_name);
            }
            (Layout::Table { is_foreign }, Value::Object(members)) => (is_foreign, members),
            _ => return read_own_or_nginx(json).map(Some),
        };
        let mut cells = Vec::new();
        for column in members.keys() {
            if !meanings.contains_key(column) {
                meanings.insert(column.clone(), meaning(column, self.mappings));
            }
            if let Some(meaning) = meanings[column] {
                cells.extend(Cell::of(row, column, meaning));
            }
        }
        cells.extend(table::nested_cells(row, self.mappings));
        let mut record = table::record(cells, locale)?;
        if is_foreign && has_measurement(&record) {
            table::complete(&mut record, file_name);
        }
        Ok(Some(record))
    }
}

/// Reads one of our own records, or a line of nginx's log.
pub fn read_own_or_nginx(json: &Value) -> Result<Record, String> {
    if nginx::is_log_line(json) {
        return nginx::read(json);
    }
    // Other tools have a key `tags` too, which holds a list or words. It is left out.
    let tags = Field::Tags.name();
    let has_other_tags = json.get(tags).is_some_and(|tags| !tags.is_object());
    let record = match json {
        Value::Object(members) if has_other_tags => {
            let mut members = members.clone();
            members.remove(tags);
            Record::from_json(&members.into())
        }
        _ => Record::from_json(json),
    };
    record.map_err(|error| error.to_string())
}
