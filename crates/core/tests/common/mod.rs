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

pub fn events(list: Value) -> Vec<String> {
    list.as_array().unwrap().iter().cloned().map(sse).collect()
}

pub fn lines(list: Value) -> Vec<String> {
    list.as_array()
        .unwrap()
        .iter()
        .map(|line| format!("{line}\n"))
        .collect()
}

pub fn named(name: &str, data: Value) -> String {
    format!("event: {name}\r\ndata: {data}\r\n\r\n")
}

/// `reads` are an opening, the reasoning, the answer, the tool call, and whatever ends the stream.
#[track_caller]
pub fn assert_answer(reads: &[impl AsRef<[u8]>], expected: Value) {
    let record = steady(reads);
    assert_fields(
        &record,
        json!({"first_reasoning_ms": 200, "first_content_ms": 300, "first_tool_ms": 400}),
    );
    let bytes: Vec<u8> = reads
        .iter()
        .flat_map(|read| read.as_ref().to_vec())
        .collect();
    for record in [record, steady(&bytes.chunks(1).collect::<Vec<_>>())] {
        assert_fields(
            &record,
            json!({"reasoning_chars": 3, "content_chars": 5, "outcome": "completed"}),
        );
        assert_fields(&record, expected.clone());
    }
}

/// Without its last events the stream is truncated; with `error` in their place it has failed.
#[track_caller]
pub fn assert_cut_and_failed(
    reads: &[impl AsRef<[u8]>],
    error: impl AsRef<[u8]>,
    error_type: &str,
) {
    let mut reads: Vec<&[u8]> = reads[..4].iter().map(AsRef::as_ref).collect();
    assert_fields(&steady(&reads), json!({"outcome": "truncated"}));
    reads.push(error.as_ref());
    assert_fields(
        &steady(&reads),
        json!({"outcome": "error", "error_type": error_type}),
    );
}

pub fn counts(input: u32, cached: u32, output: u32, reasoning: u32, more: Value) -> Value {
    let mut all = json!({"input_tokens": input, "cached_tokens": cached, "output_tokens": output, "reasoning_tokens": reasoning});
    all.as_object_mut()
        .unwrap()
        .extend(more.as_object().unwrap().clone());
    all
}
