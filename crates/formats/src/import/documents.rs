//! The JSON documents in a text: one on each line, or the entries of a list, or indented ones.

use serde_json::{Deserializer, Value};

use super::part::PartPosition;
use crate::file_text::lines;

/// Python writes these for numbers that JSON does not have.
const PYTHON_CONSTANTS: [&str; 3] = ["-Infinity", "Infinity", "NaN"];

pub struct Document {
    /// What `number` counts: "line", or "record" in a file that has no document on each line.
    pub unit: &'static str,
    /// The document's place, from 1.
    pub number: usize,
    pub json: Result<Value, String>,
}

pub type Documents<'a> = Box<dyn Iterator<Item = Document> + 'a>;

/// Whether a file that starts like this is a list or indented, and so has no document on each line.
pub fn spans_lines(start: &str) -> bool {
    let mut lines = lines(start).map(str::trim).filter(|line| !line.is_empty());
    let first = lines.next().unwrap_or_default();
    let second = lines.next().unwrap_or_default();
    let is_left_open = first.starts_with('{') && !first.ends_with('}');
    first.starts_with('[') || (is_left_open && !second.starts_with("{\""))
}

/// The documents in one part of a file. A bad line is an error of that line alone.
pub fn read(text: &str, position: PartPosition) -> Result<Documents<'_>, String> {
    if position == PartPosition::First && spans_lines(text) {
        let documents = (1..).zip(parse_all(text)?).map(|(number, json)| Document {
            unit: "record",
            number,
            json: Ok(json),
        });
        return Ok(Box::new(documents));
    }
    let numbered = (1..).zip(lines(text));
    let filled = numbered.filter(|(_, line)| !line.trim().is_empty());
    Ok(Box::new(filled.map(|(number, line)| Document {
        unit: "line",
        number,
        json: parse_line(line),
    })))
}

fn parse_all(text: &str) -> Result<Vec<Value>, String> {
    let text = without_python_constants(text);
    let mut documents = Vec::new();
    for json in Deserializer::from_str(&text).into_iter() {
        match json.map_err(|error| format!("it is not JSON: {error}"))? {
            Value::Array(list) => documents.extend(list),
            json => documents.push(json),
        }
    }
    Ok(documents)
}

pub fn parse_line(line: &str) -> Result<Value, String> {
    let line = line.trim_start_matches('\u{feff}');
    let json = serde_json::from_str(line)
        .or_else(|_| serde_json::from_str(&without_python_constants(line)));
    json.map_err(|error| {
        let cause = format!("it is not JSON (column {})", error.column());
        if line.contains("request_time") || line.contains(" HTTP/") {
            format!("{cause}. For nginx, use a log_format with escape=json, and quote each value")
        } else {
            cause
        }
    })
}

/// Replaces each of Python's constants with `null`, except inside strings.
fn without_python_constants(text: &str) -> String {
    let mut json = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(start) = rest.find(['"', '-', 'I', 'N']) {
        json.push_str(&rest[..start]);
        rest = &rest[start..];
        let after_constant = PYTHON_CONSTANTS
            .iter()
            .find_map(|constant| rest.strip_prefix(constant));
        if let Some(after) = after_constant {
            json.push_str("null");
            rest = after;
        } else {
            let is_string = rest.starts_with('"');
            let length = if is_string { string_length(rest) } else { 1 };
            json.push_str(&rest[..length]);
            rest = &rest[length..];
        }
    }
    json + rest
}

/// The length in bytes of the string that `text` starts with, including its quotes.
fn string_length(text: &str) -> usize {
    let mut is_escaped = false;
    for (index, byte) in text.bytes().enumerate().skip(1) {
        if byte == b'"' && !is_escaped {
            return index + 1;
        }
        is_escaped = byte == b'\\' && !is_escaped;
    }
    text.len()
}
