//! What tells one request from another: its ids and its time.

use std::time::{SystemTime, UNIX_EPOCH};

use http::HeaderMap;

const ID_HEADERS: &[&str] = &[
    "x-request-id",
    "request-id",
    "apim-request-id",
    "x-amzn-requestid",
];

/// 128 random bits as hex digits.
pub fn random_id() -> String {
    let word = || getrandom::u64().expect("the system has a source of randomness");
    format!("{:016x}{:016x}", word(), word())
}

/// The request ids in a response's headers, the most common kind first.
pub fn request_ids(headers: &HeaderMap) -> impl Iterator<Item = &str> {
    ID_HEADERS
        .iter()
        .filter_map(|name| headers.get(*name)?.to_str().ok())
}

/// The current time in Unix milliseconds, as a record's `time` has it.
pub fn unix_ms() -> Option<f64> {
    SystemTime::now()
        .duration_since(UNIX_EPOCH)
        .ok()
        .map(|time| time.as_secs_f64() * 1000.0)
}
