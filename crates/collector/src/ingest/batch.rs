//! Reads a JSON array of records within its limits. A tree of JSON values takes a hundred times the
//! memory of its text, so one is built only for a single record, once that is known to be small.

use std::fmt;

use firstink_core::Record;
use serde::Deserializer;
use serde::de::{IgnoredAny, SeqAccess, Visitor};
use serde_json::error::Category;
use serde_json::value::RawValue;

use crate::error::ApiError;

/// A record with every field, and with the longest rhythm and list of spans, has fewer than half this many values.
const MAX_VALUES_IN_RECORD: usize = 10_000;

pub struct Batch<'a> {
    /// The text of each entry, up to the limit.
    pub entries: Vec<&'a RawValue>,
    /// How many entries there are.
    pub count: usize,
}

impl<'a> Batch<'a> {
    /// Entries past the first `limit` are only counted.
    pub fn split(body: &'a [u8], limit: usize) -> Result<Self, ApiError> {
        if body.starts_with(b"\xff\xfe") || body.starts_with(b"\xfe\xff") {
            return Err(ApiError::bad_request("the body is UTF-16; send UTF-8"));
        }
        let body = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body);
        let mut parser = serde_json::Deserializer::from_slice(body);
        let batch = parser.deserialize_seq(Splitter { limit });
        let whole = batch.and_then(|batch| parser.end().map(|()| batch));
        whole.map_err(|error| match error.classify() {
            Category::Data => ApiError::bad_request(
                "the body must be a JSON array of records, even for one record",
            ),
            _ => ApiError::bad_request(format!("the body is not JSON: {error}")),
        })
    }
}

struct Splitter {
    limit: usize,
}

impl<'a> Visitor<'a> for Splitter {
    type Value = Batch<'a>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an array")
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut array: A) -> Result<Batch<'a>, A::Error> {
        let mut entries = Vec::new();
        while let Some(entry) = array.next_element()? {
            entries.push(entry);
            if entries.len() > self.limit {
                break;
            }
        }
        let mut count = entries.len();
        while count > self.limit && array.next_element::<IgnoredAny>()?.is_some() {
            count += 1;
        }
        entries.truncate(self.limit);
        Ok(Batch { entries, count })
    }
}

pub fn read_record(entry: &RawValue) -> Result<Record, String> {
    if has_more_values(entry.get().as_bytes(), MAX_VALUES_IN_RECORD) {
        return Err(format!(
            "a record may hold at most {MAX_VALUES_IN_RECORD} JSON values"
        ));
    }
    // The text is JSON already, but may hold what no string or number can.
    let json = serde_json::from_str(entry.get()).map_err(|error| {
        format!("the record has half of a surrogate pair, a number over 1e308, or over 128 levels: {error}")
    })?;
    Record::from_json(&json).map_err(|error| error.to_string())
}

/// Whether JSON has over `limit` values. Each value follows a bracket or a comma, so those are counted without parsing.
pub fn has_more_values(json: &[u8], limit: usize) -> bool {
    if json.len() <= limit {
        return false;
    }
    let mut count = 0;
    let mut is_in_string = false;
    let mut bytes = json.iter();
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => is_in_string = !is_in_string,
            b'\\' => {
                bytes.next();
            }
            b'[' | b'{' | b',' if !is_in_string => count += 1,
            _ => {}
        }
    }
    count > limit
}
