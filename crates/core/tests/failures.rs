//! A failure never counts as a success, and its message never as an answer.

mod common;

use common::*;
use firstink_core::{Ending, Millis, Options, Timeline};
use serde_json::{Value, json};

fn finishing(text: &str, reason: &str) -> String {
    sse(json!({"choices": [{"delta": {"content": text}, "finish_reason": reason}]}))
}

fn gemini(text: &str, reason: Option<&str>) -> String {
    sse(json!({"candidates": [{"content": {"parts": [{"text": text}]}, "finishReason": reason}]}))
}

#[test]
fn a_finish_reason_is_a_failure_unless_it_is_a_normal_end() {
    for reason in [
        "stop",
        "STOP",
        "length",
        "tool_calls",
        "content_filter",
        "eos",
        "end_turn",
    ] {
        let record = steady(&[content("Hi"), finishing("", reason)]);
        assert_fields(&record, json!({"outcome": "completed", "error_type": null}));
    }
    for reason in [
        "abort",
        "network_error",
        "insufficient_system_resource",
        "never_heard_of",
    ] {
        let record = steady(&[content("Hi"), finishing("", reason), DONE.into()]);
        assert_fields(
            &record,
            json!({"outcome": "error", "error_type": reason, "content_chars": 2}),
        );
    }
    for reason in ["", "null"] {
        assert_fields(
            &steady(&[finishing("Hi", reason)]),
            json!({"outcome": "truncated"}),
        );
    }
}

#[test]
fn other_dialects_have_failing_finish_reasons_too() {
    let anthropic = events(json!([
        {"type": "content_block_delta", "delta": {"type": "text_delta", "text": "Hi"}},
        {"type": "message_delta", "delta": {"stop_reason": "schema_enforcement_failed"}},
    ]));
    let cohere = events(json!([
        {"type": "content-delta", "delta": {"message": {"content": {"text": "Hi"}}}},
        {"type": "message-end", "delta": {"finish_reason": "TIMEOUT"}},
    ]));
    let gemini = vec![
        gemini("Hi", None),
        gemini("", Some("MALFORMED_FUNCTION_CALL")),
    ];
    for reads in [anthropic, cohere, gemini] {
        assert_fields(
            &steady(&reads),
            json!({"outcome": "error", "content_chars": 2}),
        );
    }
}

#[test]
fn the_ai_sdks_abort_is_an_error_unless_a_person_asked_for_it() {
    for (reason, outcome, error_type) in [
        (
            json!("The operation was aborted due to timeout"),
            "error",
            json!("timeout"),
        ),
        (json!("This operation was aborted"), "error", json!("abort")),
        (Value::Null, "error", json!("abort")),
        (json!("user cancelled"), "aborted", Value::Null),
    ] {
        let start = sse(json!({"type": "start"}));
        let text = sse(json!({"type": "text-delta", "id": "1", "delta": "Hi"}));
        let abort = sse(json!({"type": "abort", "reason": reason})) + DONE;
        let expected = json!({"outcome": outcome, "error_type": error_type});
        assert_fields(&steady(&[&start, &abort]), expected.clone());
        assert_fields(&steady(&[&start, &text, &abort]), expected);
    }
}

#[test]
fn a_cancelled_run_of_ag_ui_is_aborted() {
    for (kind, outcome) in [("cancelled", "aborted"), ("interrupt", "completed")] {
        let reads = events(json!([
            {"type": "RUN_STARTED", "runId": "r"},
            {"type": "RUN_FINISHED", "outcome": {"type": kind}},
        ]));
        assert_fields(&steady(&reads), json!({"outcome": outcome}));
    }
}

#[test]
fn an_error_in_mid_stream_counts_however_it_is_framed() {
    for error in [
        "error: {\"code\":500,\"type\":\"server_error\"}\n\n",
        "error: out of memory\n\n",
        "event: error\n\n",
        "{\"error\":{\"message\":\"no\"}}\n",
        "{\n  \"error\": {\n    \"code\": 503\n  }\n}\n",
        "data: {\"object\":\"error\",\"message\":\"no\"}\n\n",
        "data: {\"choices\":[{\"error\":{\"code\":502}}]}\n\n",
        "data: {\"choices\":[],\"base_resp\":{\"status_code\":1002}}\n\n",
    ] {
        let record = steady(&[&content("Hi"), error, DONE]);
        assert_fields(&record, json!({"outcome": "error", "content_chars": 2}));
    }
}

#[test]
fn an_error_in_place_of_the_answer_has_no_first_token() {
    let with_finish_reason = finishing("The provider is down", "error");
    for body in [
        r#"{"error":{"message":"no"}}"#,
        r#"[{"error":{"code":429}}]"#,
        r#"{"error_code":17,"error_msg":"no"}"#,
        r#"{"success":false,"code":1113,"msg":"no"}"#,
        r#"{"detail":"no"}"#,
        r#"{"errors":[{"message":"no"}]}"#,
        r#"{"choices":null,"base_resp":{"status_code":1008}}"#,
        "error: {\"message\":\"no\"}\n\n",
        "data: [ERROR] no\n\n",
        &with_finish_reason,
    ] {
        for read_bytes in [1, body.len()] {
            let mut timeline = Timeline::new(Options::default());
            timeline.accept_plain_text("text/plain");
            for read in body.as_bytes().chunks(read_bytes) {
                timeline.chunk(Millis(10.0), read);
            }
            let record = timeline.finish(Millis(20.0), Ending::Closed);
            assert_fields(&record, json!({"outcome": "error", "first_token_ms": null}));
        }
    }
}

#[test]
fn output_after_a_finish_reason_needs_another_end() {
    let early = [
        gemini("", Some("STOP")),
        gemini("Hi", None),
        gemini("!", Some("STOP")),
    ];
    assert_fields(&steady(&early[..2]), json!({"outcome": "truncated"}));
    assert_fields(&steady(&early), json!({"outcome": "completed"}));

    let on_every_chunk = [
        finishing("Hi", "stop"),
        finishing(" there", "stop"),
        DONE.into(),
    ];
    assert_fields(
        &steady(&on_every_chunk[..1]),
        json!({"outcome": "completed"}),
    );
    assert_fields(
        &steady(&on_every_chunk[..2]),
        json!({"outcome": "truncated"}),
    );
    assert_fields(&steady(&on_every_chunk), json!({"outcome": "completed"}));
}

#[test]
fn a_short_reply_without_an_answer_is_an_acknowledgement() {
    let long = json!({"items": "a".repeat(2000)}).to_string();
    for (body, expected) in [
        (r#"{"status":true,"task_id":"7"}"#, true),
        (r#"{"answer":"Yes."}"#, false),
        (r#"{"error":"no"}"#, false),
        (r#"{"choices":[{"message":{"content":"Yes."}}]}"#, false),
        ("data: {\"piece\":\"Yes.\"}\n\n", false),
        (&long, false),
    ] {
        let mut timeline = Timeline::new(Options::default());
        timeline.chunk(Millis(10.0), body.as_bytes());
        assert_eq!(timeline.is_acknowledgement(), expected, "{body}");
    }
}

#[test]
fn a_format_that_only_resembles_a_dialect_is_of_none() {
    for body in [
        "0:{\"a\":\"$@1\"}\n3:\"Tides\"\n",
        "2:\"$Sreact.suspense\"\n3:\"Tides\"\n0:[\"$\"]\n",
        "1:{\"curr\":\"Tides\"}\n0:\"$L1\"\n",
        "data: {\"content\":{\"text\":\"Tides\"},\"usageMetadata\":{\"promptTokenCount\":1}}\n\n",
        "data: {\"type\":\"response.chunk\",\"piece\":\"Tides\"}\n\n",
        "data: {\"type\":\"text-start\",\"part\":1}\n\n",
        "{\"model\":\"m\",\"done\":false,\"piece\":\"Tides\"}\n",
        "{\"question\":\"Why?\",\"choices\":[{\"text\":\"Tides\"}]}",
    ] {
        let expected = json!({"dialect": null, "content_chars": null, "outcome": "completed"});
        assert_fields(&steady(&[body]), expected);
    }
}
