//! Writes a record as JSON, and checks it when it is read back.

use std::fmt;

use serde::de::{Deserialize, Deserializer, Error};
use serde::ser::{Serialize, Serializer};
use serde_json::Value as Json;

use crate::record::{
    Beat, FORMAT_VERSION, Field, Kind, MAX_BEATS, MAX_TAGS, MAX_TEXT_BYTES, Outcome, Record, Span,
    Value,
};

/// The most entries in `spans`.
pub const MAX_SPANS: usize = 200;

/// Why some JSON is not a record: the field, and what would be accepted. The value is never
/// quoted, because it could be somebody's text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InvalidRecord(String);

impl fmt::Display for InvalidRecord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for InvalidRecord {}

impl Record {
    /// Reads a record. Nulls and fields that this version does not know are passed over.
    pub fn from_json(json: &Json) -> Result<Self, InvalidRecord> {
        let object = json
            .as_object()
            .ok_or_else(|| InvalidRecord("a record must be a JSON object".into()))?;
        let mut record = Self::default();
        for (name, json) in object.iter().filter(|(_, json)| !json.is_null()) {
            if let Some(field) = Field::named(name) {
                record.set(field, Value::from_json(field, json)?);
            }
        }
        Ok(record)
    }
}

impl Value {
    /// Reads the value of one field.
    pub fn from_json(field: Field, json: &Json) -> Result<Self, InvalidRecord> {
        read_value(field, json)
            .ok_or_else(|| InvalidRecord(format!("`{}` must be {}", field.name(), expected(field))))
    }
}

/// Returns `None` if the field cannot hold this value.
fn read_value(field: Field, json: &Json) -> Option<Value> {
    match field.kind() {
        Kind::Count | Kind::Number | Kind::Signed => read_number(field, json).map(Value::Number),
        Kind::Text => read_text(field, json).map(Value::Text),
        Kind::Map => read_map(field, json).map(Value::Map),
        Kind::Rhythm => read_list(json, MAX_BEATS, read_beat).map(Value::Rhythm),
        Kind::Spans => read_list(json, MAX_SPANS, read_span).map(Value::Spans),
    }
}

fn read_number(field: Field, json: &Json) -> Option<f64> {
    json.as_f64()
        .filter(|&number| field.kind().holds(number) && in_range(field, number))
}

fn read_text(field: Field, json: &Json) -> Option<String> {
    let text = json.as_str()?;
    let allowed = allowed_words(field);
    let is_allowed = allowed.is_empty() || allowed.contains(&text);
    if !is_allowed || is_too_long(text) {
        return None;
    }
    Some(text.to_owned())
}

fn read_map(field: Field, json: &Json) -> Option<Vec<(String, String)>> {
    let object = json.as_object()?;
    if object.len() > max_entries(field) {
        return None;
    }
    let mut entries = Vec::new();
    for (key, value) in object {
        let value = value.as_str()?;
        if is_too_long(key) || is_too_long(value) {
            return None;
        }
        entries.push((key.clone(), value.to_owned()));
    }
    Some(entries)
}

fn read_list<T>(
    json: &Json,
    max_items: usize,
    read_item: fn(&Json) -> Option<T>,
) -> Option<Vec<T>> {
    let items = json.as_array()?;
    if items.len() > max_items {
        return None;
    }
    items.iter().map(read_item).collect()
}

fn read_span(json: &Json) -> Option<Span> {
    let span: Span = serde_json::from_value(json.clone()).ok()?;
    if is_too_long(&span.name) {
        return None;
    }
    for text in [&span.branch, &span.id, &span.parent] {
        if text.as_deref().is_some_and(is_too_long) {
            return None;
        }
    }
    (span.start_ms <= span.end_ms).then_some(span)
}

fn read_beat(json: &Json) -> Option<Beat> {
    let [gap, reasoning, content, reads, span] = json.as_array()?.as_slice() else {
        return None;
    };
    Some(Beat {
        gap_ms: read_ms(gap)?,
        reasoning_chars: read_count(reasoning)?,
        content_chars: read_count(content)?,
        reads: read_count(reads)?,
        span_ms: read_ms(span)?,
    })
}

fn read_ms(json: &Json) -> Option<f64> {
    json.as_f64().filter(|&ms| Kind::Number.holds(ms))
}

fn read_count(json: &Json) -> Option<u32> {
    let count = json.as_f64().filter(|&count| Kind::Count.holds(count))?;
    u32::try_from(count as u64).ok()
}

fn is_too_long(text: &str) -> bool {
    text.len() > MAX_TEXT_BYTES
}

fn in_range(field: Field, number: f64) -> bool {
    match field {
        Field::V => (1.0..=FORMAT_VERSION.into()).contains(&number),
        Field::SampleRate => (1e-9..=1.0).contains(&number),
        // A time in this range was given in seconds. Read as milliseconds it lies in 1970, and
        // retention would delete the record at once.
        Field::Time => !(1e9..1e10).contains(&number),
        _ => true,
    }
}

/// The words that a field is limited to. The list is empty if the field takes any text.
fn allowed_words(field: Field) -> Vec<&'static str> {
    match field {
        Field::Vantage => vec!["browser", "edge", "server", "probe"],
        Field::Outcome => Outcome::ALL.iter().map(|outcome| outcome.name()).collect(),
        _ => Vec::new(),
    }
}

fn max_entries(field: Field) -> usize {
    if field == Field::Tags {
        MAX_TAGS
    } else {
        Field::ALL.len()
    }
}

/// Describes the values that a field accepts, to follow "must be".
fn expected(field: Field) -> String {
    match (field, field.kind()) {
        (Field::V, _) => {
            format!("{FORMAT_VERSION}, the newest format that this version of firstink reads")
        }
        (Field::SampleRate, _) => "a number from 1e-9 to 1".into(),
        (Field::Time, _) => "a Unix time in milliseconds, not in seconds (so not from 1e9 to 1e10), and at most 9e15".into(),
        (Field::Vantage | Field::Outcome, _) => format!("one of {}", allowed_words(field).join(", ")),
        (_, Kind::Count) => "a whole number from 0 to 9e15".into(),
        (_, Kind::Number) => "a number from 0 to 9e15".into(),
        (_, Kind::Signed) => "a number from -9e15 to 9e15".into(),
        (_, Kind::Text) => format!("a string of at most {MAX_TEXT_BYTES} bytes"),
        (_, Kind::Map) => {
            format!(
                "an object of at most {} strings, each at most {MAX_TEXT_BYTES} bytes",
                max_entries(field)
            )
        }
        (_, Kind::Rhythm) => {
            format!(
                "a list of at most {MAX_BEATS} entries [gap, reasoning, answer, reads, span], none negative, \
                 with whole counts under 2^32 and times up to 9e15"
            )
        }
        (_, Kind::Spans) => {
            format!(
                "a list of at most {MAX_SPANS} objects {{name, start_ms, end_ms, branch}} that end after \
                 they start, with texts of at most {MAX_TEXT_BYTES} bytes"
            )
        }
    }
}

/// Writes a whole number without `.0`, as JavaScript does.
struct JsNumber(f64);

impl Serialize for JsNumber {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if Kind::Count.holds(self.0.abs()) {
            serializer.serialize_i64(self.0 as i64)
        } else {
            serializer.serialize_f64(self.0)
        }
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Number(number) => JsNumber(*number).serialize(serializer),
            Self::Text(text) => serializer.serialize_str(text),
            Self::Map(map) => serializer.collect_map(map.iter().map(|(key, value)| (key, value))),
            Self::Rhythm(beats) => {
                serializer.collect_seq(beats.iter().map(|beat| beat.to_array().map(JsNumber)))
            }
            Self::Spans(spans) => spans.serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Record {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_json(&Json::deserialize(deserializer)?).map_err(Error::custom)
    }
}

impl Serialize for Record {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter().map(|(field, value)| (field.name(), value)))
    }
}
