//! The spans and records of one traced request.

use firstink_analysis::{Request, one_request};
use serde_json::{Value, json};

/// When the request reaches the back end, by the back end's clock.
pub const ZERO_MS: f64 = 1.7e12;

/// Between the browser and the back end, there and back.
pub const TRANSIT_MS: f64 = 40.0;

/// From an answer's first text to its end.
pub const STREAM_MS: f64 = 600.0;

pub fn span(
    id: &str,
    parent: &str,
    kind: Option<&str>,
    name: &str,
    [start_ms, end_ms]: [f64; 2],
) -> Value {
    json!({"id": id, "parent": parent, "kind": kind, "name": name, "start_ms": start_ms, "end_ms": end_ms})
}

pub fn root(end_ms: f64) -> Value {
    span("root", "page", Some("server"), "POST", [0.0, end_ms])
}

/// A call that has its first chunk after 200 ms, and then streams.
pub fn call(id: &str, parent: &str, start_ms: f64) -> Value {
    let mut call = span(
        id,
        parent,
        Some("call"),
        "chat",
        [start_ms, start_ms + 200.0 + STREAM_MS],
    );
    call["first_chunk_ms"] = 200.into();
    call
}

pub fn failed(mut span: Value) -> Value {
    span["failed"] = true.into();
    span
}

/// The record in which these spans reach the collector.
pub fn holding(spans: &[Value]) -> Value {
    json!({"id": format!("spans-{}", spans[0]["id"]), "vantage": "server", "hop": "span", "trace_id": "t", "time": ZERO_MS, "spans": spans})
}

/// A browser's record of text that left the back end at `sent_ms`.
pub fn browser(sent_ms: f64) -> Value {
    let text_ms = sent_ms + TRANSIT_MS;
    json!({"id": "b", "trace_id": "t", "span_id": "page", "outcome": "completed", "time": 5e12,
        "first_token_ms": text_ms, "first_content_ms": text_ms, "total_ms": text_ms + STREAM_MS})
}

pub fn request(records: Vec<Value>) -> Request {
    one_request(super::requests(records), "b").unwrap()
}
