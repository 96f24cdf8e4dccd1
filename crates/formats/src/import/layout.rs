//! Tells what kind of rows a JSON file holds, and where they are.

use std::collections::HashSet;

use firstink_core::Field;
use serde_json::Value;

use super::columns::{Meaning, is_foreign_duration, meaning};
use super::row::find;
use super::tools::{self, Tool};
use super::{Mapping, NO_FORMAT, documents, nginx};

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
    /// From the file's first part.
    pub fn of(text: &str, mappings: &[Mapping]) -> Result<Self, String> {
        let mut sample = Vec::new();
        let mut has_records = false;
        let mut first_fault = None;
        for document in documents::read(text, true)? {
            match document.json {
                Ok(json) => {
                    let rows = unwrap(json).into_list();
                    has_records |= rows.iter().any(is_record);
                    sample.extend(rows.into_iter().take(SAMPLE_ROWS - sample.len()));
                }
                Err(cause) => {
                    first_fault.get_or_insert(format!("line {}: {cause}", document.number));
                }
            }
            if has_records && sample.len() == SAMPLE_ROWS {
                break;
            }
        }
        if sample.is_empty() {
            return first_fault.map_or(Ok(Self::Records), Err);
        }
        let layout = Self::of_rows(&sample, mappings);
        if let Self::Records = layout {
            if has_records {
                return Ok(layout);
            }
            check_mappings(&sample, mappings)?;
            return Err(tools::explain_summary(&sample[0])
                .unwrap_or(NO_FORMAT)
                .into());
        }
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
        let is_used = |it: &&Mapping| rows.iter().any(|row| find(row, &it.column).is_some());
        let used: Vec<_> = mappings.iter().filter(is_used).collect();
        let is_foreign = keys.iter().any(|key| is_foreign_duration(key, mappings))
            || used
                .iter()
                .any(|it| is_foreign_duration(&it.column, mappings));
        let tells_failure = |key: &&String| {
            let meaning = meaning(key, mappings);
            matches!(meaning, Some(Meaning::Success | Meaning::Failure))
        };
        let has_more_than_fields = !used.is_empty() || keys.iter().any(tells_failure);
        let is_plain_table = has_more_than_fields
            && rows.iter().any(is_record)
            && !rows.iter().any(nginx::has_written);
        if is_foreign || is_plain_table {
            Self::Table { is_foreign }
        } else {
            Self::Records
        }
    }

    pub fn rows(self, json: Value) -> Result<Rows, String> {
        match self {
            Self::Tool(Tool {
                split_run: Some(split_run),
                ..
            }) => split_run(json).map(Rows::Many),
            _ => Ok(unwrap(json)),
        }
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
fn unwrap(mut json: Value) -> Rows {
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

/// Whether it is meant as one of our records or as a line of nginx's, be it valid or not.
fn is_record(json: &Value) -> bool {
    let has_figure = |(key, _): (&String, _)| Field::named(key).is_some_and(super::is_content);
    let members = json.as_object();
    members.is_some_and(|members| members.iter().any(has_figure)) || nginx::has_written(json)
}

/// A mistyped name must not go unnoticed. A key that tells of failures may well be in no row.
fn check_mappings(rows: &[Value], mappings: &[Mapping]) -> Result<(), String> {
    let is_absent = |mapping: &&Mapping| {
        mapping.meaning != Meaning::Failure
            && rows.iter().all(|row| find(row, &mapping.column).is_none())
    };
    match mappings.iter().find(is_absent) {
        Some(absent) if !rows.is_empty() => Err(format!(
            "it has no key {:?}, which --map names",
            absent.column
        )),
        _ => Ok(()),
    }
}
