//! People who wait for an answer until their patience runs out.

use serde_json::{Value, json};

/// The record of someone whose answer is due after `wait_ms`.
pub fn waiting(wait_ms: f64, patience_ms: f64) -> Value {
    if wait_ms < patience_ms {
        json!({"wait_ms": wait_ms, "total_ms": wait_ms + 1500.0})
    } else {
        json!({"outcome": "aborted", "total_ms": patience_ms})
    }
}

/// The same record with more fields.
pub fn with(mut record: Value, more: Value) -> Value {
    for (name, value) in more.as_object().unwrap() {
        record[name] = value.clone();
    }
    record
}
