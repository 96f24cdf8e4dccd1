//! A record as JSON, checked on the way in.

use std::fmt;

use serde::de::{Deserialize, Deserializer, Error};
use serde::ser::{Serialize, Serializer};
use serde_json::Value as Json;

use super::{
    Beat, FORMAT_VERSION, Field, Kind, MAX_TAGS, MAX_TEXT_BYTES, Outcome, Record, Span, Value,
};
use crate::MAX_BEATS;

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
        read(field, json)
            .ok_or_else(|| InvalidRecord(format!("`{}` must be {}", field.name(), expected(field))))
    }
}

fn read(field: Field, json: &Json) -> Option<Value> {
    let short = |text: &str| (text.len() <= MAX_TEXT_BYTES).then(|| text.to_owned());
    let list = |most| json.as_array().filter(|list| list.len() <= most);
    Some(match field.kind() {
        kind @ (Kind::Count | Kind::Number | Kind::Signed) => Value::Number(
            json.as_f64()
                .filter(|&number| kind.holds(number) && in_range(field, number))?,
        ),
        Kind::Text => {
            let words = words(field);
            Value::Text(short(
                json.as_str()
                    .filter(|text| words.is_empty() || words.contains(text))?,
            )?)
        }
        Kind::Map => {
            let map = json
                .as_object()
                .filter(|map| map.len() <= most_entries(field))?;
            let entries = map
                .iter()
                .map(|(key, value)| Some((short(key)?, short(value.as_str()?)?)));
            Value::Map(entries.collect::<Option<_>>()?)
        }
        Kind::Rhythm => Value::Rhythm(list(MAX_BEATS)?.iter().map(beat).collect::<Option<_>>()?),
        Kind::Spans => {
            let span = |json: &Json| {
                let span: Span = serde_json::from_value(json.clone()).ok()?;
                short(&span.name)?;
                for text in [&span.branch, &span.id, &span.parent].into_iter().flatten() {
                    short(text)?;
                }
                (span.start_ms <= span.end_ms).then_some(span)
            };
            Value::Spans(list(MAX_SPANS)?.iter().map(span).collect::<Option<_>>()?)
        }
    })
}

fn beat(json: &Json) -> Option<Beat> {
    let [gap, reasoning, content, reads, span] = json.as_array()?.as_slice() else {
        return None;
    };
    let ms = |json: &Json| json.as_f64().filter(|&ms| Kind::Number.holds(ms));
    let count =
        |json: &Json| u32::try_from(json.as_f64().filter(|&n| Kind::Count.holds(n))? as u64).ok();
    Some(Beat {
        gap_ms: ms(gap)?,
        reasoning_chars: count(reasoning)?,
        content_chars: count(content)?,
        reads: count(reads)?,
        span_ms: ms(span)?,
    })
}

fn in_range(field: Field, number: f64) -> bool {
    match field {
        Field::V => (1.0..=FORMAT_VERSION.into()).contains(&number),
        Field::SampleRate => (1e-9..=1.0).contains(&number),
        // Those are seconds. As milliseconds they lie in 1970, and retention would delete the record at once.
        Field::Time => !(1e9..1e10).contains(&number),
        _ => true,
    }
}

/// The words that a field is limited to; none if it takes any text.
fn words(field: Field) -> Vec<&'static str> {
    match field {
        Field::Vantage => vec!["browser", "edge", "server", "probe"],
        Field::Outcome => Outcome::ALL.iter().map(|outcome| outcome.name()).collect(),
        _ => Vec::new(),
    }
}

fn most_entries(field: Field) -> usize {
    if field == Field::Tags {
        MAX_TAGS
    } else {
        Field::ALL.len()
    }
}

fn expected(field: Field) -> String {
    match (field, field.kind()) {
        (Field::V, _) => {
            format!("{FORMAT_VERSION}, the newest format that this version of firstink reads")
        }
        (Field::SampleRate, _) => "a number from 1e-9 to 1".into(),
        (Field::Time, _) => "a Unix time in milliseconds, not in seconds (so not from 1e9 to 1e10), and at most 9e15".into(),
        (Field::Vantage | Field::Outcome, _) => format!("one of {}", words(field).join(", ")),
        (_, Kind::Count) => "a whole number from 0 to 9e15".into(),
        (_, Kind::Number) => "a number from 0 to 9e15".into(),
        (_, Kind::Signed) => "a number from -9e15 to 9e15".into(),
        (_, Kind::Text) => format!("a string of at most {MAX_TEXT_BYTES} bytes"),
        (_, Kind::Map) => {
            format!(
                "an object of at most {} strings, each at most {MAX_TEXT_BYTES} bytes",
                most_entries(field)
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
struct Plain(f64);

impl Serialize for Plain {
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
            Self::Number(number) => Plain(*number).serialize(serializer),
            Self::Text(text) => serializer.serialize_str(text),
            Self::Map(map) => serializer.collect_map(map.iter().map(|(key, value)| (key, value))),
            Self::Rhythm(beats) => {
                serializer.collect_seq(beats.iter().map(|beat| beat.to_array().map(Plain)))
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
