//! Plain text, streams that are no model's, and an app's own description of its events.

mod common;

use common::*;
use firstink_core::{CustomDialect, Ending, Field, Millis, Options, Record, Timeline};
use serde_json::json;

fn read(options: Options, content_type: Option<&str>, reads: &[&[u8]]) -> Record {
    let mut timeline = Timeline::new(options);
    content_type
        .into_iter()
        .for_each(|content_type| timeline.accept_plain_text(content_type));
    (1..)
        .zip(reads)
        .for_each(|(n, bytes)| timeline.chunk(Millis(f64::from(n) * 100.0), bytes));
    timeline.finish(Millis(0.0), Ending::Closed)
}

#[test]
fn plain_text_is_timed_from_its_first_byte_whatever_it_starts_like() {
    for text in ["Héllo", "dé ta", "1: é\"", "[1] é", "{\"é\"}"] {
        let record = read(
            Options::default(),
            Some("text/plain"),
            &text.as_bytes().chunks(1).collect::<Vec<_>>(),
        );
        assert_fields(
            &record,
            json!({"dialect": "text", "first_content_ms": 100, "content_chars": 5, "outcome": "completed"}),
        );
    }
    let events: &[&[u8]] = &[
        b"da",
        b"ta: ping\n\n",
        b"data: He\n\ndata: 42\n\n",
        b"data: \"\\n\"\n\ndata: [DONE]\n\n",
    ];
    assert_fields(
        &read(Options::default(), Some(""), events),
        json!({"dialect": "text", "first_content_ms": 300, "content_chars": 5}),
    );
}

#[test]
fn a_dialect_under_a_plain_content_type_is_still_that_dialect() {
    let reads: &[&[u8]] = &[b"0", b":\"Hel", b"lo\"\n"];
    assert_fields(
        &read(Options::default(), Some("text/plain"), reads),
        json!({"dialect": "ai-sdk", "first_content_ms": 300, "content_chars": 5}),
    );
}

#[test]
fn streams_that_are_not_a_models_are_let_go() {
    for event in [
        "data: hello\n\n".into(),
        sse(json!({"type": "start"})),
        sse(json!({"done": true})),
        named("chunk", json!({"text": "a"})),
    ] {
        let mut timeline = Timeline::new(Options::default());
        timeline.chunk(Millis(1.0), event.repeat(32).as_bytes());
        assert!(!timeline.is_model() && timeline.has_given_up(), "{event}");
    }
}

#[test]
fn an_app_describes_its_own_events() {
    let options = || {
        let mut dialect = CustomDialect::default();
        for (what, place) in [
            ("name", "acme"),
            ("model", "engine"),
            ("reasoning", "text if $event=thought"),
            ("content", "data.0.text if kind=token|word"),
            ("output_tokens", "spent"),
            ("error", "kind=oops"),
            ("end", "kind=done"),
        ] {
            assert!(dialect.describe(what, place));
        }
        assert!(!dialect.describe("answer", "text"));
        let mut options = Options::default();
        options.dialect = Some(dialect);
        options
    };
    let reads = [
        sse(json!({"engine": "m"})),
        named("thought", json!({"text": "Hmm"})),
        sse(json!({"kind": "word", "data": [{"text": "Héllo"}]})),
        sse(json!({"kind": "done", "spent": 7, "data": [{"text": "Héllo"}]})),
    ];
    let reads = reads.each_ref().map(String::as_bytes);
    assert_fields(
        &read(options(), None, &reads),
        json!({"dialect": "acme", "model": "m", "first_reasoning_ms": 200, "content_chars": 5, "output_tokens": 7, "outcome": "completed"}),
    );
    assert_fields(
        &read(options(), None, &reads[..3]),
        json!({"outcome": "truncated"}),
    );
    assert_eq!(
        read(options(), None, &[content("Hi").as_bytes()]).text(Field::Dialect),
        Some("openai-chat")
    );
}
