//! Builds streams and plays them to a timeline.
#![allow(dead_code, reason = "each test file uses its own share of these")]

use firstink_core::{Ending, Millis, Options, Record, Timeline};
use serde_json::{Value, json};

pub const DONE: &str = "data: [DONE]\n\n";

pub fn sse(data: Value) -> String {
    format!("data: {data}\n\n")
}

pub fn delta(delta: Value) -> String {
    sse(json!({"id": "c-1", "model": "m", "choices": [{"index": 0, "delta": delta}]}))
}

pub fn content(text: &str) -> String {
    delta(json!({"content": text}))
}

pub fn reasoning(text: &str) -> String {
    delta(json!({"reasoning_content": text}))
}

pub fn usage(usage: Value) -> String {
    sse(json!({"choices": [], "usage": usage}))
}

pub fn play_until(reads: &[(f64, impl AsRef<[u8]>)], end_ms: f64, ending: Ending) -> Record {
    let mut timeline = Timeline::new(Options::default());
    timeline.status(200);
    timeline.accept_plain_text("");
    for (at_ms, bytes) in reads {
        timeline.chunk(Millis(*at_ms), bytes.as_ref());
    }
    timeline.finish(Millis(end_ms), ending)
}

/// Plays stamped reads; the server closes with the last one.
pub fn play(reads: &[(f64, impl AsRef<[u8]>)]) -> Record {
    play_until(reads, 0.0, Ending::Closed)
}

/// Plays one read every 100 ms, the first at 100.
pub fn steady(reads: &[impl AsRef<[u8]>]) -> Record {
    play(
        &(1..)
            .zip(reads)
            .map(|(n, read)| (f64::from(n) * 100.0, read))
            .collect::<Vec<_>>(),
    )
}

/// Checks the fields that `expected` names. Null stands for a field that is not set.
#[track_caller]
pub fn assert_fields(record: &Record, expected: Value) {
    let all = serde_json::to_value(record).unwrap();
    let found: Value = expected
        .as_object()
        .unwrap()
        .keys()
        .map(|name| (name.clone(), all[name].clone()))
        .collect();
    assert_eq!(found, expected);
}
