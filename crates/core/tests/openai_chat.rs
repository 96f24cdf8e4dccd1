//! OpenAI's chat dialect and the habits of compatible servers.

mod common;

use common::*;
use serde_json::json;

#[test]
fn a_role_only_event_and_white_space_are_not_the_first_token() {
    let record = steady(&[
        delta(json!({"role": "assistant", "content": null})),
        content("\n "),
        content("Hi"),
        DONE.into(),
    ]);
    assert_fields(
        &record,
        json!({"dialect": "openai-chat", "model": "m", "response_id": "c-1", "outcome": "completed",
            "first_chunk_ms": 100, "first_token_ms": 300, "first_content_ms": 300, "content_chars": 4}),
    );
}

#[test]
fn reasoning_is_the_first_token_under_any_of_its_names_and_counts_once() {
    for thought in [
        json!({"reasoning_content": "Hmm"}),
        json!({"reasoning": "Hmm", "reasoning_content": "Hmm"}),
        json!({"reasoning_details": [{"text": "Hmm"}], "reasoning": "Hmm"}),
        json!({"reasoning": "", "reasoning_details": [{"summary": "Hm"}, {"text": "m"}]}),
        json!({"content": [{"type": "thinking", "thinking": [{"type": "text", "text": "Hmm"}]}]}),
    ] {
        let record = steady(&[
            delta(thought),
            delta(json!({"content": [{"type": "text", "text": "Hi"}]})),
        ]);
        assert_fields(
            &record,
            json!({"first_token_ms": 100, "first_reasoning_ms": 100, "first_content_ms": 200,
                "reasoning_chars": 3, "content_chars": 2}),
        );
    }
}

#[test]
fn think_tags_at_the_start_are_reasoning_even_when_split() {
    let record = steady(&["<th", "ink>", "a<b", "</", "think>\n", "Hi <think>"].map(content));
    assert_fields(
        &record,
        json!({"first_reasoning_ms": 300, "reasoning_chars": 3, "first_content_ms": 600, "content_chars": 11}),
    );
}

#[test]
fn an_answer_that_only_starts_like_a_think_tag_is_not_late() {
    let record = steady(&["<", "th", "ead>"].map(content));
    assert_fields(
        &record,
        json!({"first_token_ms": 100, "first_content_ms": 100, "content_chars": 7}),
    );
}

#[test]
fn tool_calls_alone_have_a_first_token_but_no_content() {
    let call =
        json!({"tool_calls": [{"function": {"arguments": "{\"content\":\"x\"}", "content": "x"}}]});
    let record = steady(&[delta(json!({"tool_calls": []})), delta(call), DONE.into()]);
    assert_fields(
        &record,
        json!({"first_token_ms": 200, "first_tool_ms": 200, "first_content_ms": null, "content_chars": 0}),
    );
}

#[test]
fn log_probabilities_and_other_choices_are_not_the_answer() {
    let choices = json!([
        {"index": 1, "delta": {"content": "other"}, "finish_reason": "stop"},
        {"index": 0, "logprobs": {"content": [{"token": "no"}]}, "delta": {"refusal": "No"}, "text": "No"},
    ]);
    assert_fields(
        &steady(&[sse(json!({"choices": choices}))]),
        json!({"content_chars": 2, "outcome": "truncated"}),
    );
}

#[test]
fn a_message_counts_only_where_nothing_was_streamed() {
    let whole = json!({"choices": [{"message": {"content": "Hello"}, "finish_reason": "stop"}]});
    assert_fields(
        &steady(&[whole.to_string()]),
        json!({"content_chars": 5, "outcome": "completed"}),
    );
    assert_fields(
        &steady(&[content("Hello"), sse(whole)]),
        json!({"content_chars": 5}),
    );
}

#[test]
fn an_error_inside_http_200_stays_an_error_and_its_message_is_dropped() {
    let typed = sse(json!({"error": {"type": "overloaded_error", "message": "secret"}}));
    let record = steady(&[content("Hi"), typed, DONE.into()]);
    assert_fields(
        &record,
        json!({"outcome": "error", "status": 200, "error_type": "overloaded_error"}),
    );
    for error in [
        sse(json!({"error": {"type": "my secret prompt"}})),
        sse(json!({"x_groq": {"error": "over capacity"}})),
        sse(json!({"choices": [{"delta": {}, "finish_reason": "error"}]})),
        "event: error\ndata: oops\n\n".into(),
    ] {
        assert_fields(
            &steady(&[content("Hi"), error]),
            json!({"outcome": "error", "error_type": "stream"}),
        );
    }
    assert_fields(
        &steady(&[content("Hi"), sse(json!({"error": null})), DONE.into()]),
        json!({"outcome": "completed"}),
    );
}

#[test]
fn usage_is_read_under_each_providers_names() {
    let expected =
        json!({"input_tokens": 20, "cached_tokens": 16, "output_tokens": 9, "reasoning_tokens": 4});
    for report in [
        json!({"prompt_tokens": 20, "prompt_tokens_details": {"cached_tokens": 16}, "total_tokens": 29,
            "completion_tokens": 9, "completion_tokens_details": {"reasoning_tokens": 4}}),
        json!({"prompt_tokens": 20, "prompt_cache_hit_tokens": 16, "completion_tokens": 9, "reasoning_tokens": 4}),
        json!({"prompt_tokens": 20, "cached_tokens": 16, "completion_tokens": 5, "reasoning_tokens": 4, "total_tokens": 29}),
    ] {
        assert_fields(&steady(&[content("Hi"), usage(report)]), expected.clone());
    }
}

#[test]
fn llama_cpp_gives_counts_and_prefill_but_no_time_to_first_token() {
    let timings = json!({"cache_n": 30, "prompt_n": 7, "prompt_ms": 41.257, "predicted_n": 12});
    let last = json!({"model": "/home/ada/tiny.gguf", "choices": [{"delta": {}, "finish_reason": "stop"}], "timings": timings});
    assert_fields(
        &steady(&[sse(last)]),
        json!({"model": "tiny.gguf", "input_tokens": 37, "cached_tokens": 30, "output_tokens": 12,
            "prefill_ms": 41.257, "server_first_token_ms": null, "queue_ms": null}),
    );
}

#[test]
fn servers_that_report_their_queue_have_a_time_to_first_token() {
    for last in [
        json!({"x_groq": {"usage": {"queue_time": 0.02, "prompt_time": 0.0105}}}),
        json!({"time_info": {"queue_time": 2e-2, "prompt_time": 0.0105}}),
        json!({"metrics": {"queue_time_ms": 20, "time_to_first_token_ms": 10.5}}),
    ] {
        assert_fields(
            &steady(&[content("Hi"), sse(last)]),
            json!({"queue_ms": 20, "server_first_token_ms": 30.5}),
        );
    }
}

#[test]
fn the_first_id_and_model_that_are_not_empty_count() {
    let opening = sse(json!({"id": "", "model": "", "choices": [], "prompt_filter_results": []}));
    let named = sse(json!({"id": "a", "model": "org/model", "choices": []}));
    assert_fields(
        &steady(&[opening, named, content("Hi")]),
        json!({"response_id": "a", "model": "org/model"}),
    );
}
