#![allow(dead_code, reason = "each test uses a part")]

pub mod dice;
pub mod fleet;
pub mod people;
pub mod trace;

use firstink_analysis::{Query, Request, Row, Rows, join, report};
use firstink_core::Record;
use jiff::Timestamp;
use serde_json::Value;

/// What [`query`] takes for now.
pub const NOW_MS: f64 = 1.8e12;

pub fn requests(records: impl IntoIterator<Item = Value>) -> Vec<Request> {
    join(
        records
            .into_iter()
            .map(|json| Record::from_json(&json).unwrap())
            .collect(),
    )
}

pub fn table(records: impl IntoIterator<Item = Value>) -> Rows {
    Rows::of(&requests(records))
}

pub fn query(pairs: &[(&str, &str)]) -> Query {
    Query::parse(
        pairs.iter().copied(),
        Timestamp::from_millisecond(NOW_MS as i64).unwrap(),
    )
    .unwrap()
}

pub fn rows(pairs: &[(&str, &str)], records: impl IntoIterator<Item = Value>) -> Vec<Row> {
    report(&query(pairs), &table(records)).unwrap()
}
