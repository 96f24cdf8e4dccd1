//! Records from JSON.

use std::collections::HashMap;

use firstink_core::{Field, Record};
use serde_json::Value;

use super::columns::{Meaning, meaning};
use super::documents::{self, Document};
use super::layout::{Layout, Rows};
use super::row::Row;
use super::spelling::Spelling;
use super::table::{self, Cell};
use super::{Found, Mapping, has_content, nginx};

/// What all parts of one file have in common.
pub struct JsonFile<'a> {
    mappings: &'a [Mapping],
    layout: Layout,
}

impl<'a> JsonFile<'a> {
    /// From the first part.
    pub fn new(text: &str, mappings: &'a [Mapping]) -> Result<Self, String> {
        let layout = Layout::of(text, mappings)?;
        Ok(Self { mappings, layout })
    }

    /// `name` is the file's.
    pub fn read(&self, text: &str, is_start: bool, name: &str) -> Result<Vec<Found>, String> {
        let mut meanings = HashMap::new();
        let mut read = |json: &Value| self.read_row(json, name, &mut meanings).transpose();
        let mut found = Vec::new();
        for Document { unit, number, json } in documents::read(text, is_start)? {
            let mut add = |request, record: Option<_>| {
                found.extend(record.map(|record| Found {
                    unit,
                    number,
                    request,
                    record,
                }));
            };
            match json.and_then(|json| self.layout.rows(json)) {
                Err(cause) => add(None, Some(Err(cause))),
                Ok(Rows::One(json)) => add(None, read(&json)),
                Ok(Rows::Many(list)) => {
                    for (request, json) in (1..).zip(list) {
                        add(Some(request), read(&json));
                    }
                }
            }
        }
        Ok(found)
    }

    /// `None` for a row that is no model's answer. `meanings` is a cache: telling what a key means
    /// takes longer than all else, and the keys repeat from row to row.
    fn read_row(
        &self,
        json: &Value,
        name: &str,
        meanings: &mut HashMap<String, Option<Meaning>>,
    ) -> Result<Option<Record>, String> {
        let spelling = &Spelling::default();
        let row = Row { json, spelling };
        let (is_foreign, members) = match (self.layout, json) {
            (Layout::Tool(tool), Value::Object(_)) => return tool.read(row, self.mappings, name),
            (Layout::Table { is_foreign }, Value::Object(members)) => (is_foreign, members),
            _ => return own_or_nginx(json).map(Some),
        };
        let mut cells = Vec::new();
        for column in members.keys() {
            if !meanings.contains_key(column) {
                meanings.insert(column.clone(), meaning(column, self.mappings));
            }
            cells.extend(meanings[column].and_then(|meaning| Cell::of(row, column, meaning)));
        }
        cells.extend(table::nested_cells(row, self.mappings));
        let mut record = table::record(cells, spelling)?;
        if is_foreign && has_content(&record) {
            table::complete(&mut record, name);
        }
        Ok(Some(record))
    }
}

pub fn own_or_nginx(json: &Value) -> Result<Record, String> {
    if nginx::has_written(json) {
        return nginx::read(json);
    }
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
