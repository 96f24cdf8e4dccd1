//! Events inside other protocols, and frames of a protocol that must not pass for an answer.

mod common;

use common::{assert_fields, sse, steady};
use firstink_core::{Ending, Millis, Options, Record, Timeline};
use serde_json::{Value, json};

/// Plays one message of a socket every 100 ms. The socket stays open.
fn over_a_socket(messages: &[String]) -> Record {
    let mut timeline = Timeline::new(Options::default());
    timeline.open_envelopes();
    for (count, message) in (1..).zip(messages) {
        timeline.message(Millis(f64::from(count) * 100.0), message.as_bytes());
    }
    timeline.finish(Millis(0.0), Ending::Abandoned)
}

fn chunk(delta: Value, finish_reason: Value) -> Value {
    json!({"model": "m", "choices": [{"delta": delta, "finish_reason": finish_reason}]})
}

#[test]
fn socket_io_may_hold_two_dialects_and_events_of_its_own() {
    let packet = |event: Value| format!("42/chat,{}", json!(["events", {"data": {"data": event}}]));
    let record = over_a_socket(&[
        "2".into(),
        packet(json!({"active": true})),
        packet(chunk(json!({"role": "assistant"}), Value::Null)),
        packet(json!({"type": "response.reasoning_text.delta", "delta": "Hmm"})),
        packet(json!({"type": "response.output_text.delta", "delta": "Hello"})),
        r#"42["presence",{"content":"no answer"}]"#.into(),
        packet(chunk(json!({}), json!("stop"))),
    ]);
    assert_fields(
        &record,
        json!({"dialect": "openai-responses", "model": "m", "outcome": "completed",
            "first_reasoning_ms": 400, "first_content_ms": 500, "content_chars": 5}),
    );
}

#[test]
fn graphql_ws_ends_or_fails_an_answer_by_its_own_frames() {
    let event = chunk(json!({"content": "Hi"}), Value::Null);
    let next = json!({"id": "1", "type": "next", "payload": {"data": {"ask": event}}});
    for (kind, outcome) in [
        ("complete", "completed"),
        ("error", "error"),
        ("pong", "abandoned"),
    ] {
        let last = json!({"id": "1", "type": kind});
        assert_fields(
            &over_a_socket(&[next.to_string(), last.to_string()]),
            json!({"dialect": "openai-chat", "outcome": outcome, "content_chars": 2}),
        );
    }
}

#[test]
fn an_envelope_is_opened_only_on_request() {
    let logged = json!({"log": chunk(json!({"content": "Hi"}), Value::Null)});
    assert_fields(&steady(&[sse(logged)]), json!({"dialect": null}));
}

#[test]
fn a_socket_may_pass_server_sent_events_on() {
    let event = sse(chunk(json!({"content": "Hi"}), json!("stop")));
    assert_fields(
        &over_a_socket(&[event]),
        json!({"outcome": "completed", "content_chars": 2}),
    );
}

#[test]
fn langgraphs_protocol_counts_only_the_models_deltas() {
    let event = |method: &str, data: Value| {
        sse(json!({"type": "event", "method": method, "params": {"namespace": [], "data": data}}))
    };
    let message = |data| event("messages", data);
    let delta = |delta: Value| message(json!({"event": "content-block-delta", "delta": delta}));
    let run = [
        event("lifecycle", json!({"event": "running"})),
        message(json!({"event": "message-start", "role": "human", "id": "h"})),
        delta(json!({"type": "text-delta", "text": "The question"})),
        message(json!({"event": "message-finish"})),
        message(
            json!({"event": "message-start", "role": "ai", "id": "a", "metadata": {"model": "m"}}),
        ),
        delta(json!({"type": "reasoning-delta", "reasoning": "Hmm"})),
        delta(json!({"type": "text-delta", "text": "Hello"})),
        message(
            json!({"event": "content-block-finish", "content": {"type": "text", "text": "Hello"}}),
        ),
        message(
            json!({"event": "message-finish", "usage": {"input_tokens": 9, "output_tokens": 2}}),
        ),
    ];
    assert_fields(
        &steady(&run),
        json!({"dialect": "langgraph", "outcome": "completed", "model": "m", "response_id": "a",
            "first_reasoning_ms": 600, "first_content_ms": 700, "content_chars": 5, "output_tokens": 2}),
    );
    assert_fields(&steady(&run[..7]), json!({"outcome": "truncated"}));
    let failed = [&run[..], &[event("lifecycle", json!({"event": "failed"}))]].concat();
    assert_fields(&steady(&failed), json!({"outcome": "error"}));
    assert_fields(&steady(&run[..1]), json!({"dialect": null}));
}

#[test]
fn the_rows_of_a_server_action_are_not_the_ai_sdks() {
    let rows = ["0:{\"a\":\"$@1\"}\n", "3:{\"diff\":[0,\" word\"]}\n"];
    assert_fields(
        &steady(&rows),
        json!({"dialect": null, "outcome": "completed"}),
    );
}

#[test]
fn json_lines_that_are_sent_as_plain_text_are_not_the_answer() {
    let read_as_text = |reads: &[&str]| {
        let mut timeline = Timeline::new(Options::default());
        timeline.accept_plain_text("text/plain");
        for read in reads {
            timeline.chunk(Millis(1.0), read.as_bytes());
        }
        timeline.finish(Millis(2.0), Ending::Closed)
    };
    assert_fields(
        &read_as_text(&["{\"token\":\"Hi\"}\n", "{\"token\":\"!\"}\n"]),
        json!({"dialect": null, "content_chars": null}),
    );
    assert_fields(
        &read_as_text(&["[{\"a\":1},", "{\"a\":2}]"]),
        json!({"dialect": "text", "content_chars": 17}),
    );
}

#[test]
fn closing_a_stream_after_its_last_event_is_no_abort_and_a_time_out_is_an_error() {
    let text = (1.0, "data: Hello\n\n");
    let done = (2.0, "event: done\ndata: bye\n\n");
    assert_fields(
        &common::play_until(&[text, done], 3.0, Ending::Aborted),
        json!({"outcome": "completed", "content_chars": 5}),
    );
    assert_fields(
        &common::play_until(&[text], 3.0, Ending::TimedOut),
        json!({"outcome": "error", "error_type": "timeout"}),
    );
}
