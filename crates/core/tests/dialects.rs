//! One short answer in each dialect, written for these tests from the formats' descriptions. Each
//! reasons "Hmm", answers "Héllo", calls a tool, and is also played a byte at a time.

mod common;

use common::*;
use serde_json::{Value, json};

#[test]
fn openai_completions() {
    let chunk = |text: &str, reason| json!({"object": "text_completion", "choices": [{"text": text, "finish_reason": reason}]});
    let record = steady(&events(json!([
        chunk("", None),
        chunk("Héllo", Some("length"))
    ])));
    assert_fields(
        &record,
        json!({"dialect": "openai-completions", "first_content_ms": 200, "outcome": "completed"}),
    );
}

#[test]
fn openai_responses() {
    let usage = json!({"input_tokens": 9, "input_tokens_details": {"cached_tokens": 4},
        "output_tokens": 7, "output_tokens_details": {"reasoning_tokens": 2}});
    let reads = events(json!([
        {"type": "response.created", "response": {"id": "r", "model": "m", "error": null}},
        {"type": "response.reasoning_summary_text.delta", "delta": "Hmm"},
        {"delta": "Héllo", "type": "response.output_text.delta"},
        {"type": "response.output_item.added", "item": {"type": "web_search_call"}},
        {"type": "response.function_call_arguments.delta", "delta": "{}"},
        {"type": "response.output_text.done", "text": "Héllo"},
        {"type": "response.incomplete", "response": {"usage": usage}},
    ]));
    assert_answer(
        &reads,
        counts(
            9,
            4,
            7,
            2,
            json!({"dialect": "openai-responses", "response_id": "r", "model": "m"}),
        ),
    );
    assert_cut_and_failed(
        &reads,
        sse(json!({"type": "response.failed", "response": {"error": {"code": "quota"}}})),
        "quota",
    );
}

fn anthropic_events() -> Value {
    let usage = json!({"input_tokens": 2, "cache_read_input_tokens": 4, "cache_creation_input_tokens": 3, "output_tokens": 1});
    json!([
        {"type": "message_start", "message": {"id": "r", "model": "m", "usage": usage}},
        {"type": "content_block_delta", "delta": {"type": "thinking_delta", "thinking": "Hmm"}},
        {"type": "content_block_delta", "delta": {"type": "text_delta", "text": "Héllo"}},
        {"type": "content_block_start", "content_block": {"type": "server_tool_use"}},
        {"type": "content_block_delta", "delta": {"type": "signature_delta", "signature": "abc"}},
        {"type": "message_delta", "usage": {"output_tokens": 7, "output_tokens_details": {"thinking_tokens": 2}}},
        {"type": "message_stop"},
    ])
}

#[test]
fn anthropic() {
    let reads = events(anthropic_events());
    assert_answer(
        &reads,
        counts(
            9,
            4,
            7,
            2,
            json!({"dialect": "anthropic", "response_id": "r", "model": "m"}),
        ),
    );
    assert_cut_and_failed(
        &reads,
        named(
            "error",
            json!({"type": "error", "error": {"type": "overloaded_error"}}),
        ),
        "overloaded_error",
    );
    assert_fields(&steady(&reads[..3]), json!({"output_tokens": null}));
}

#[test]
fn gemini_as_events_and_as_an_array() {
    let parts =
        |parts: Value| json!({"candidates": [{"content": {"parts": parts}, "finishReason": 0}]});
    let usage = json!({"promptTokenCount": 9, "cachedContentTokenCount": 4, "candidatesTokenCount": 5, "thoughtsTokenCount": 2});
    let list = json!([
        {"usageMetadata": {"promptTokenCount": 1}, "responseId": "r", "modelVersion": "m"},
        parts(json!([{"text": "Hmm", "thought": true}])),
        parts(json!([{"text": "Hé", "thoughtSignature": "}\"{"}, {"text": "llo"}])),
        parts(json!([{"functionCall": {"args": {"text": "no"}}}])),
        {"candidates": [{"index": 1, "content": {"parts": [{"text": "other"}]}}, {"finishReason": 1}], "usageMetadata": usage},
    ]);
    let elements = list.as_array().unwrap().iter().enumerate();
    let array: Vec<_> = elements
        .map(|(index, element)| format!("{}{element:#}", if index == 0 { "[" } else { "\n,\r\n" }))
        .collect();
    for reads in [events(list), array] {
        assert_answer(
            &reads,
            counts(
                9,
                4,
                7,
                2,
                json!({"dialect": "gemini", "response_id": "r", "model": "m"}),
            ),
        );
        assert_cut_and_failed(
            &reads,
            sse(json!({"error": {"code": 503, "status": "UNAVAILABLE"}})),
            "UNAVAILABLE",
        );
    }
}

#[test]
fn gemini_interactions() {
    let usage = json!({"total_input_tokens": 9, "total_cached_tokens": 4, "total_output_tokens": 5, "total_thought_tokens": 2});
    let reads = events(json!([
        {"event_type": "interaction.created", "interaction": {"id": "r", "model": "m"}},
        {"event_type": "step.delta", "delta": {"type": "thought_summary", "content": {"text": "Hmm"}}},
        {"event_type": "step.delta", "delta": {"type": "text", "text": "Héllo"}},
        {"event_type": "step.start", "step": {"type": "function_call"}},
        {"event_type": "interaction.completed", "interaction": {"usage": usage}},
    ]));
    assert_answer(
        &reads,
        counts(9, 4, 7, 2, json!({"dialect": "gemini", "response_id": "r"})),
    );
}

#[test]
fn ollama() {
    let line = |message: Value| json!({"model": "m", "message": message, "done": false});
    let reads = lines(json!([
        line(json!({"content": ""})),
        line(json!({"content": "", "thinking": "Hmm"})),
        {"model": "m", "response": "Héllo", "done": false},
        line(json!({"tool_calls": [{}]})),
        {"model": "m", "done": true, "prompt_eval_count": 9, "eval_count": 7,
            "total_duration": 900_000_000, "eval_duration": 600_000_000, "prompt_eval_duration": 120_500_000},
    ]));
    assert_answer(
        &reads,
        json!({"dialect": "ollama", "input_tokens": 9, "output_tokens": 7, "prefill_ms": 120.5, "server_first_token_ms": 300}),
    );
    assert_cut_and_failed(
        &reads,
        "{\"model\":\"broken off\n{\"error\":\"out of memory\"}\n",
        "stream",
    );
}

#[test]
fn cohere() {
    let message = |kind: &str, message: Value| json!({"type": kind, "delta": {"message": message}});
    let usage = json!({"billed_units": {"input_tokens": 1}, "cached_tokens": 4,
        "tokens": {"input_tokens": 9, "output_tokens": 7, "reasoning_tokens": 2}});
    let reads = events(json!([
        {"type": "message-start", "id": "r", "delta": {"message": {"role": "assistant", "content": []}}},
        message("tool-plan-delta", json!({"tool_plan": "Hmm"})),
        message("content-delta", json!({"content": {"text": "Héllo"}})),
        {"type": "tool-call-start"},
        {"type": "message-end", "delta": {"finish_reason": "COMPLETE", "usage": usage}},
    ]));
    assert_answer(
        &reads,
        counts(
            9,
            4,
            7,
            2,
            json!({"dialect": "cohere", "response_id": "r", "model": null}),
        ),
    );
    assert_cut_and_failed(
        &reads,
        sse(json!({"type": "message-end", "delta": {"finish_reason": "ERROR"}})),
        "stream",
    );

    let first_version = lines(json!([
        {"event_type": "stream-start", "generation_id": "r"},
        {"event_type": "text-generation", "text": "Héllo"},
        {"event_type": "stream-end", "response": {"text": "Héllo", "meta": {"tokens": {"output_tokens": 7}}}},
    ]));
    assert_fields(
        &steady(&first_version),
        json!({"dialect": "cohere", "content_chars": 5, "output_tokens": 7, "outcome": "completed"}),
    );
}

fn frame(header: &str, name: &str, payload: Value) -> Vec<u8> {
    // A header of another type comes first, to be stepped over.
    let mut headers = b"\x01n\x04\0\0\0\x07".to_vec();
    headers.extend(
        [
            &[header.len() as u8],
            header.as_bytes(),
            &[7, 0, name.len() as u8],
            name.as_bytes(),
        ]
        .concat(),
    );
    let payload = payload.to_string();
    let mut frame = [16 + headers.len() + payload.len(), headers.len()]
        .map(|length| (length as u32).to_be_bytes())
        .concat();
    frame.extend(crc32fast::hash(&frame).to_be_bytes());
    frame.extend([&headers, payload.as_bytes()].concat());
    frame.extend(crc32fast::hash(&frame).to_be_bytes());
    frame
}

#[test]
fn bedrock_converse() {
    let usage = json!({"inputTokens": 2, "outputTokens": 7, "cacheReadInputTokens": 4, "cacheWriteInputTokens": 3});
    let reads = [
        ("messageStart", json!({"role": "assistant"})),
        (
            "contentBlockDelta",
            json!({"delta": {"reasoningContent": {"text": "Hmm"}}}),
        ),
        (
            "contentBlockDelta",
            json!({"delta": {"text": "Héllo"}, "p": "abcd"}),
        ),
        (
            "contentBlockStart",
            json!({"start": {"toolUse": {"name": "t"}}}),
        ),
        ("messageStop", json!({})),
        ("metadata", json!({"usage": usage})),
    ]
    .map(|(name, payload)| frame(":event-type", name, payload));
    assert_answer(
        &reads,
        json!({"dialect": "bedrock", "input_tokens": 9, "cached_tokens": 4, "output_tokens": 7}),
    );
    assert_cut_and_failed(
        &reads,
        frame(":exception-type", "throttlingException", json!({})),
        "throttlingException",
    );
}

#[test]
fn bedrock_invoke_model() {
    use base64::prelude::*;
    let wrap = |list: Value| {
        let chunk = |inner: &Value| {
            frame(
                ":event-type",
                "chunk",
                json!({"bytes": BASE64_STANDARD.encode(inner.to_string())}),
            )
        };
        list.as_array()
            .unwrap()
            .iter()
            .map(chunk)
            .collect::<Vec<_>>()
    };
    assert_answer(
        &wrap(anthropic_events()),
        counts(9, 4, 7, 2, json!({"dialect": "bedrock", "model": "m"})),
    );
    let metrics =
        json!({"amazon-bedrock-invocationMetrics": {"inputTokenCount": 9, "outputTokenCount": 7}});
    for text in [
        json!({"generation": "Hé???"}),
        json!({"outputText": "Héllo"}),
        json!({"contentBlockDelta": {"delta": {"text": "Héllo"}}}),
    ] {
        assert_fields(
            &steady(&wrap(json!([text, metrics]))),
            json!({"content_chars": 5, "output_tokens": 7, "outcome": "completed"}),
        );
    }
}

#[test]
fn ai_sdk_in_both_protocols() {
    let reads = events(json!([
        {"type": "start", "messageId": "r"},
        {"type": "reasoning-delta", "id": "0", "delta": "Hmm"},
        {"type": "text-delta", "id": "1", "delta": "Héllo"},
        {"type": "tool-input-available"},
        {"type": "finish"},
    ]));
    assert_answer(&reads, json!({"dialect": "ai-sdk", "response_id": "r"}));
    assert_cut_and_failed(
        &reads,
        sse(json!({"type": "error", "errorText": "no"})) + &reads[4],
        "stream",
    );

    let reads = [
        r#"f:{"messageId":"r"}"#,
        r#"g:"Hmm""#,
        r#"0:"Héllo""#,
        "9:{}",
        r#"a:{"result":"no"}"#,
        r#"d:{"usage":{"promptTokens":9}}"#,
    ]
    .map(|line| format!("{line}\n"));
    assert_answer(
        &reads,
        json!({"dialect": "ai-sdk", "response_id": "r", "input_tokens": 9}),
    );
    assert_cut_and_failed(&reads, "3:\"no\"\n", "stream");
}

#[test]
fn ag_ui() {
    let usage = json!([{"model": "m", "inputTokens": 5, "outputTokens": 7, "reasoningTokens": 2}, {"inputTokens": 4, "cachedInputTokens": 4}]);
    let reads = events(json!([
        {"type": "RUN_STARTED", "runId": "r"},
        {"type": "REASONING_MESSAGE_CHUNK", "delta": "Hmm"},
        {"type": "TEXT_MESSAGE_CONTENT", "delta": "Héllo"},
        {"type": "TOOL_CALL_START"},
        {"type": "TOOL_CALL_ARGS", "delta": "{}"},
        {"type": "RUN_FINISHED", "usage": usage},
    ]));
    assert_answer(
        &reads,
        counts(
            9,
            4,
            7,
            2,
            json!({"dialect": "ag-ui", "response_id": "r", "model": "m"}),
        ),
    );
    assert_cut_and_failed(
        &reads,
        sse(json!({"type": "RUN_ERROR", "message": "no"})),
        "stream",
    );
}

#[test]
fn langgraph_with_deltas_and_with_whole_messages() {
    let opening = named("metadata", json!({"run_id": "r"}))
        + &named(
            "values",
            json!({"error": "x", "messages": [{"type": "ai", "content": "old"}]}),
        );
    let chunk = |name: &str, content: Value, calls: Value| {
        named(
            name,
            json!([{"type": "AIMessageChunk", "content": content, "tool_call_chunks": calls}, {}]),
        )
    };
    let deltas = [
        opening.clone(),
        chunk(
            "messages",
            json!([{"type": "thinking", "thinking": "Hmm"}]),
            json!([]),
        ),
        chunk("messages|child:1", json!("Héllo"), json!([])),
        chunk("messages", json!(""), json!([{}])),
        named(
            "messages",
            json!([{"type": "tool", "content": "result"}, {}]),
        ),
    ];
    assert_answer(&deltas, json!({"dialect": "langgraph", "response_id": "r"}));

    let whole = |content: &str, calls: Value| {
        let message = json!({"type": "ai", "id": "a", "content": content, "tool_calls": calls, "additional_kwargs": {"reasoning_content": "Hmm"}});
        named("messages/partial", json!([message]))
    };
    assert_answer(
        &[
            opening.clone(),
            whole("", json!([])),
            whole("Hé", json!([])),
            whole("Héllo", json!([{}])),
        ],
        json!({"dialect": "langgraph"}),
    );
    assert_fields(
        &steady(&[opening, named("error", json!({"error": "Timeout"}))]),
        json!({"outcome": "error", "error_type": "Timeout"}),
    );
}
