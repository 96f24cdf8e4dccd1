//! Reads a JSON array of records within its limits. A tree of JSON values takes a hundred times the
//! memory of its text, so one is built only for a single record, once that is known to be small.

use std::fmt;

use firstink_core::Record;
use serde::Deserializer;
use serde::de::{IgnoredAny, SeqAccess, Visitor};
use serde_json::error::Category;
use serde_json::value::RawValue;

use crate::Refusal;

/// A record with every field, and its longest rhythm and spans, has under half as many.
const MAX_VALUES_IN_RECORD: usize = 10_000;

pub struct Batch<'a> {
    /// The text of each entry, up to the limit.
    pub entries: Vec<&'a RawValue>,
    /// How many entries there are.
    pub count: usize,
}

impl<'a> Batch<'a> {
    /// Entries past the first `most` are only counted.
    pub fn split(body: &'a [u8], most: usize) -> Result<Self, Refusal> {
        if body.starts_with(b"\xff\xfe") || body.starts_with(b"\xfe\xff") {
            return Err(Refusal::bad_request("the body is UTF-16; send UTF-8"));
        }
        let body = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body);
        let mut parser = serde_json::Deserializer::from_slice(body);
        let batch = parser.deserialize_seq(Splitter { most });
        let whole = batch.and_then(|batch| parser.end().map(|()| batch));
        whole.map_err(|error| match error.classify() {
            Category::Data => Refusal::bad_request(
                "the body must be a JSON array of records, even for one record",
            ),
            _ => Refusal::bad_request(format!("the body is not JSON: {error}")),
        })
    }
}

struct Splitter {
    most: usize,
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
            if entries.len() > self.most {
                break;
            }
        }
        let mut count = entries.len();
        while count > self.most && array.next_element::<IgnoredAny>()?.is_some() {
            count += 1;
        }
        entries.truncate(self.most);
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

/// Each value follows a bracket or a comma, so counting those gives a bound without parsing.
pub fn has_more_values(json: &[u8], most: usize) -> bool {
    if json.len() <= most {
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
    count > most
}
