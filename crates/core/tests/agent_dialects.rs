//! The dialects of agent frameworks and rarer servers, in the manner of `dialects.rs`.

mod common;

use common::*;
use serde_json::{Value, json};

#[test]
fn adk_counts_a_message_once_though_it_comes_twice() {
    let event = |part: Value, partial: bool| {
        let usage =
            json!({"promptTokenCount": 9, "candidatesTokenCount": 5, "thoughtsTokenCount": 2});
        json!({"author": "a", "invocationId": "r", "content": {"parts": [part]}, "partial": partial, "usageMetadata": usage})
    };
    let partial = |part| event(part, true);
    let complete = |part| event(part, false);
    let reads = events(json!([
        {"author": "user", "invocationId": "r", "content": {"parts": [{"text": "Why?"}]}},
        partial(json!({"text": "Hmm", "thought": true})),
        partial(json!({"text": "Héllo"})),
        partial(json!({"functionCall": {"name": "f"}})),
        complete(json!({"text": "Héllo"})),
    ]));
    let expected =
        json!({"dialect": "adk", "response_id": "r", "input_tokens": 9, "output_tokens": 7});
    assert_answer(&reads, expected);
    let quota = json!({"author": "a", "invocationId": "r", "errorCode": "RESOURCE_EXHAUSTED"});
    assert_cut_and_failed(&reads, sse(quota), "RESOURCE_EXHAUSTED");

    let whole = events(json!([
        complete(json!({"text": "One."})),
        {"author": "a", "invocationId": "r", "content": {"parts": [{"text": "Two."}]}, "errorCode": "MAX_TOKENS"},
    ]));
    assert_fields(
        &steady(&whole),
        json!({"content_chars": 8, "outcome": "completed"}),
    );
}

#[test]
fn mastra() {
    let event = |kind: &str, payload: Value| json!({"type": kind, "runId": "r", "from": "AGENT", "payload": payload});
    let usage =
        json!({"inputTokens": 9, "cachedInputTokens": 4, "outputTokens": 7, "reasoningTokens": 2});
    let from_a_step = event("text-delta", json!({"text": "Héllo"}));
    let reads = events(json!([
        event("start", json!({})),
        event("reasoning-delta", json!({"text": "Hmm"})),
        event("workflow-step-output", json!({"output": from_a_step})),
        event("tool-call", json!({"toolName": "f"})),
        event("finish", json!({"output": {"usage": usage}})),
    ]));
    assert_answer(
        &reads,
        counts(9, 4, 7, 2, json!({"dialect": "mastra", "response_id": "r"})),
    );
    assert_cut_and_failed(
        &reads,
        sse(event("error", json!({"error": "no"}))),
        "stream",
    );
    assert_cut_and_failed(&reads, sse(event("abort", json!({}))), "abort");
}

#[test]
fn dify() {
    let usage = json!({"prompt_tokens": 9, "completion_tokens": 7});
    let reads = events(json!([
        {"event": "agent_thought", "task_id": "t", "message_id": "r", "thought": "", "tool": ""},
        {"event": "agent_message", "task_id": "t", "answer": "<think>Hmm</think>"},
        {"event": "agent_message", "task_id": "t", "answer": "Héllo"},
        {"event": "agent_thought", "task_id": "t", "thought": "Héllo", "tool": "search"},
        {"event": "message_end", "task_id": "t", "metadata": {"usage": usage}},
    ]));
    let expected =
        json!({"dialect": "dify", "response_id": "r", "input_tokens": 9, "output_tokens": 7});
    assert_answer(&reads, expected);
    let refusal = json!({"event": "error", "status": 400, "code": "provider_quota_exceeded"});
    assert_cut_and_failed(&reads, sse(refusal), "provider_quota_exceeded");

    for (status, outcome) in [
        ("succeeded", "completed"),
        ("failed", "error"),
        ("stopped", "aborted"),
    ] {
        let workflow = events(json!([
            {"event": "text_chunk", "task_id": "t", "data": {"text": "Héllo"}},
            {"event": "workflow_finished", "task_id": "t", "data": {"status": status}},
        ]));
        assert_fields(
            &steady(&workflow),
            json!({"content_chars": 5, "outcome": outcome}),
        );
    }
}

#[test]
fn dashscope_with_messages_and_with_growing_text() {
    let event = |message: Value, reason: &str| {
        let output = json!({"choices": [{"message": message, "finish_reason": reason}]});
        json!({"request_id": "r", "output": output, "usage": {"input_tokens": 9, "output_tokens": 7}})
    };
    let reads = events(json!([
        event(json!({"role": "assistant"}), "null"),
        event(json!({"reasoning_content": "Hmm"}), "null"),
        event(json!({"content": [{"text": "Héllo"}]}), "null"),
        event(json!({"tool_calls": [{"id": "c"}]}), "null"),
        event(json!({}), "tool_calls"),
    ]));
    assert_answer(
        &reads,
        json!({"dialect": "dashscope", "response_id": "r", "output_tokens": 7}),
    );
    let refusal = json!({"code": "Throttling", "message": "Slow down", "request_id": "r"});
    assert_cut_and_failed(&reads, named("error", refusal), "Throttling");

    let growing = [("潮", "null"), ("潮水", "null"), ("潮水来了", "stop")].map(|(text, reason)| {
        sse(json!({"request_id": "r", "output": {"text": text, "finish_reason": reason}}))
    });
    assert_fields(
        &steady(&growing),
        json!({"content_chars": 4, "outcome": "completed"}),
    );
}

#[test]
fn tgi() {
    let details = json!({"finish_reason": "eos_token", "generated_tokens": 2, "input_length": 9});
    let mut reads = events(json!([
        {"token": {"text": "Héllo", "special": false}, "generated_text": null},
        {"token": {"text": "</s>", "special": true}, "generated_text": "Héllo", "details": details},
    ]));
    let expected =
        json!({"dialect": "tgi", "content_chars": 5, "output_tokens": 2, "outcome": "completed"});
    assert_fields(&steady(&reads), expected);
    assert_fields(&steady(&reads[..1]), json!({"outcome": "truncated"}));
    reads[1] = sse(json!({"error": "Out of memory", "error_type": "generation"}));
    assert_fields(
        &steady(&reads),
        json!({"outcome": "error", "error_type": "generation"}),
    );
}

#[test]
fn openai_assistants_as_events_and_as_the_sdk_relays_them() {
    let text = json!({"content": [{"type": "text", "text": {"value": "Héllo"}}]});
    let usage = json!({"prompt_tokens": 9, "completion_tokens": 7});
    for (status, outcome) in [
        ("completed", "completed"),
        ("requires_action", "completed"),
        ("failed", "error"),
        ("expired", "error"),
        ("cancelled", "aborted"),
        ("in_progress", "truncated"),
    ] {
        let all = [
            (
                "thread.run.created",
                json!({"object": "thread.run", "id": "r", "model": "m"}),
            ),
            (
                "thread.message.delta",
                json!({"object": "thread.message.delta", "delta": text}),
            ),
            (
                "thread.run.step.completed",
                json!({"object": "thread.run.step", "status": "completed"}),
            ),
            (
                "thread.run.last",
                json!({"object": "thread.run", "status": status, "usage": usage}),
            ),
        ];
        let as_events = all.clone().map(|(name, data)| named(name, data));
        let as_lines =
            all.map(|(name, data)| format!("{}\n", json!({"event": name, "data": data})));
        for reads in [as_events, as_lines] {
            let expected = json!({"dialect": "openai-assistants", "model": "m", "first_content_ms": 200,
                "content_chars": 5, "output_tokens": 7, "outcome": outcome});
            assert_fields(&steady(&reads), expected);
        }
    }
}

#[test]
fn openai_realtime_counts_the_transcript_and_not_the_sound() {
    let usage = json!({"input_tokens": 9, "input_token_details": {"cached_tokens": 4}});
    for (status, outcome) in [
        ("completed", "completed"),
        ("cancelled", "aborted"),
        ("failed", "error"),
    ] {
        let reads = events(json!([
            {"type": "response.created", "response": {"id": "r", "object": "realtime.response"}},
            {"type": "response.output_audio.delta", "delta": "AAAA"},
            {"type": "response.output_audio_transcript.delta", "delta": "Héllo"},
            {"type": "response.output_audio_transcript.done", "transcript": "Héllo"},
            {"type": "response.done", "response": {"status": status, "usage": usage}},
        ]));
        let expected = json!({"dialect": "openai-realtime", "first_content_ms": 300, "content_chars": 5,
            "cached_tokens": 4, "outcome": outcome});
        assert_fields(&steady(&reads), expected);
    }
}
