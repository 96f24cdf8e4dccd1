//! Each function takes any bytes, and panics if a parser fails on them. `.ci/full fuzz` searches for such bytes.

#![allow(
    dead_code,
    unused_imports,
    reason = "the modules of other crates have more than is checked here"
)]

#[path = "../../crates/core/src/framing/mod.rs"]
mod framing;
#[path = "../../crates/core/src/json/mod.rs"]
mod json;
#[path = "../../crates/core/src/search.rs"]
mod search;

mod files;
mod scanner;
mod streams;

pub use files::import;
use firstink_core::Record;
pub use scanner::json;
pub use streams::framing;

/// Checks that the collector would accept the record, and would read it as it was written.
fn assert_storable(record: &Record) {
    let json = serde_json::to_value(record).unwrap();
    let again = Record::from_json(&json).unwrap_or_else(|error| panic!("{error}: {json}"));
    assert_eq!(serde_json::to_value(again).unwrap(), json);
}
