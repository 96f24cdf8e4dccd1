#![allow(dead_code, reason = "each test uses a part")]

pub mod dice;
pub mod fleet;
pub mod people;
pub mod trace;

use firstink_analysis::dashboard::{Question, Reply, answer};
use firstink_analysis::{Query, QueryError, Request, Row, Rows, Slos, join, report};
use firstink_core::Record;
use jiff::Timestamp;
use serde::de::DeserializeOwned;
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

/// Asks one of the dashboard's routes. `url` is such as `explore?by=model`.
pub fn ask(url: &str, table: &Rows) -> Result<Reply, QueryError> {
    let (route, parameters) = url.split_once('?').unwrap_or((url, ""));
    let now = Timestamp::from_millisecond(NOW_MS as i64).unwrap();
    answer(
        route,
        &Question::parse(parameters, now, &Slos::new())?,
        table,
    )
}

/// The figures of its reply.
pub fn page<T: DeserializeOwned>(url: &str, table: &Rows) -> T {
    serde_json::from_str(ask(url, table).unwrap().figures.unwrap().get()).unwrap()
}
