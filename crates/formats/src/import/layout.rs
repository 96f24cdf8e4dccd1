//! Tells what kind of rows a JSON file holds, and where they are.

use std::collections::HashSet;

use firstink_core::Field;
use serde_json::Value;

use super::columns::Meaning;
use super::error::Cause;
use super::finish::is_measurement;
use super::mapping::{Mapping, is_foreign_duration, meaning};
use super::part::PartPosition;
use super::row::find;
use super::tools::{self, Tool};
use super::{documents, nginx};

/// The layout is told from this many of the first rows.
const SAMPLE_ROWS: usize = 1_000;

#[derive(Clone, Copy)]
pub enum Layout {
    /// Our own records, or nginx's lines.
    Records,
    /// The keys are read as a sheet's columns are. In a foreign table, a duration has another name than ours.
    Table {
        is_foreign: bool,
    },
    Tool(&'static Tool),
}

/// What one document holds.
pub enum Rows {
    One(Value),
    Many(Vec<Value>),
}

impl Layout {
    /// Tells the layout from the file's first part.
    pub fn of(text: &str, mappings: &[Mapping]) -> Result<Self, Cause> {
        let mut sample = Vec::new();
        let mut has_records = false;
        let mut first_error = None;
        for document in documents::read(text, PartPosition::First)? {
            match document.json {
                Ok(json) => {
                    let rows = unwrap_page(json).into_list();
                    has_records |= rows.iter().any(is_record);
                    sample.extend(rows.into_iter().take(SAMPLE_ROWS - sample.len()));
                }
                Err(cause) => {
                    first_error.get_or_insert(format!("line {}: {cause}", document.number));
                }
            }
            if has_records && sample.len() == SAMPLE_ROWS {
                break;
            }
        }
        if sample.is_empty() {
            return match first_error {
                Some(words) => Err(Cause::Other(words)),
                None => Ok(Self::Records),
            };
        }
        let layout = Self::of_rows(&sample, mappings);
        if let Self::Records = layout {
            if has_records {
                return Ok(layout);
            }
            check_mappings(&sample, mappings)?;
            return match tools::explain_summary(&sample[0]) {
                Some(words) => Err(Cause::Other(words.into())),
                None => Err(Cause::UnknownFormat),
            };
        }
        // A mapping names a key of a request, so a tool's run is split into its requests first.
        let split = sample.into_iter().filter_map(|json| layout.rows(json).ok());
        let rows: Vec<_> = split.flat_map(Rows::into_list).take(SAMPLE_ROWS).collect();
        check_mappings(&rows, mappings)?;
        Ok(layout)
    }

    fn of_rows(rows: &[Value], mappings: &[Mapping]) -> Self {
        let tool_of = |row| tools::recognise(|path| find(row, path).is_some());
        if let Some(tool) = rows.iter().find_map(tool_of) {
            return Self::Tool(tool);
        }
        let objects = rows.iter().filter_map(Value::as_object);
        let keys: HashSet<_> = objects.flat_map(|row| row.keys()).collect();
        let used_mappings: Vec<_> = mappings
            .iter()
            .filter(|mapping| has_key(rows, &mapping.column))
            .collect();
        let is_foreign = keys.iter().any(|key| is_foreign_duration(key, mappings))
            || used_mappings
                .iter()
                .any(|mapping| is_foreign_duration(&mapping.column, mappings));
        let reports_failure = |key: &&String| {
            let meaning = meaning(key, mappings);
            matches!(meaning, Some(Meaning::Success | Meaning::Failure))
        };
        let has_more_than_fields = !used_mappings.is_empty() || keys.iter().any(reports_failure);
        let is_plain_table = has_more_than_fields
            && rows.iter().any(is_record)
            && !rows.iter().any(nginx::is_log_line);
        if is_foreign || is_plain_table {
            Self::Table { is_foreign }
        } else {
            Self::Records
        }
    }

    /// The rows in one document.
    pub fn rows(self, json: Value) -> Result<Rows, String> {
        if let Self::Tool(tool) = self
            && let Some(split_run) = tool.split_run
        {
            return split_run(json).map(Rows::Many);
        }
        Ok(unwrap_page(json))
    }
}

impl Rows {
    fn into_list(self) -> Vec<Value> {
        match self {
            Self::One(json) => vec![json],
            Self::Many(list) => list,
        }
    }
}

/// An API wraps a page of its rows, as in `{"data":[…],"total":5}`.
fn unwrap_page(mut json: Value) -> Rows {
    if let Value::Array(list) = json {
        return Rows::Many(list);
    }
    let is_page = |list: &Vec<Value>| list.iter().all(Value::is_object);
    for name in ["data", "results", "records", "rows", "items"] {
        if json[name].as_array().is_some_and(is_page)
            && !is_record(&json)
            && let Value::Array(list) = json[name].take()
        {
            return Rows::Many(list);
        }
    }
    Rows::One(json)
}

/// Whether a value is meant as one of our records or as a line of nginx's, be it valid or not.
fn is_record(json: &Value) -> bool {
    let Some(members) = json.as_object() else {
        return false;
    };
    let mut fields = members.keys().filter_map(|key| Field::named(key));
    fields.any(is_measurement) || nginx::is_log_line(json)
}

/// Refuses a mapping whose key is in no row, so that a mistyped name does not go unnoticed. The key
/// for errors is exempt, because a file without failures may well lack it.
fn check_mappings(rows: &[Value], mappings: &[Mapping]) -> Result<(), Cause> {
    if rows.is_empty() {
        return Ok(());
    }
    for mapping in mappings {
        if mapping.meaning != Meaning::Failure && !has_key(rows, &mapping.column) {
            return Err(Cause::MappedKeyAbsent(mapping.column.clone()));
        }
    }
    Ok(())
}

fn has_key(rows: &[Value], path: &str) -> bool {
    rows.iter().any(|row| find(row, path).is_some())
}
