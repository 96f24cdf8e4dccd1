//! What counts as reasoning and as the answer, where a server repeats text or marks it up.

mod common;

use common::*;
use proptest::prelude::*;
use serde_json::json;

/// Plays a text in these pieces, and once more a character at a time.
#[track_caller]
fn assert_sorted(pieces: &[&str], reasoning_chars: usize, content_chars: usize) {
    let characters = pieces
        .concat()
        .chars()
        .map(String::from)
        .collect::<Vec<_>>();
    let expected = json!({"reasoning_chars": reasoning_chars, "content_chars": content_chars});
    let whole: Vec<_> = pieces.iter().map(|piece| content(piece)).collect();
    let single: Vec<_> = characters.iter().map(|piece| content(piece)).collect();
    assert_fields(&steady(&whole), expected.clone());
    assert_fields(&steady(&single), expected);
}

#[test]
fn deltas_that_hold_all_the_text_so_far_count_it_once() {
    let thoughts = ["So", "So tides", "So tides."].map(reasoning);
    let answer = ["The", "The Moon", "The Moon", "The Moon pulls at the sea."].map(content);
    let record = steady(&[&thoughts[..], &answer[..]].concat());
    assert_fields(
        &record,
        json!({"reasoning_chars": 9, "content_chars": 26, "chunks": 6}),
    );
}

#[test]
fn a_last_delta_that_repeats_the_whole_answer_adds_nothing() {
    let record = steady(
        &[
            "The Moon",
            " pulls at",
            " the sea.",
            "The Moon pulls at the sea.",
        ]
        .map(content),
    );
    assert_fields(&record, json!({"content_chars": 26, "last_token_ms": 300}));
}

proptest! {
    #[test]
    fn true_deltas_lose_nothing_however_alike_they_start(pieces in prop::collection::vec("[ab]{1,4}", 1..9)) {
        let mut reads: Vec<_> = pieces.iter().map(|piece| content(piece)).collect();
        reads.push(content("."));
        assert_fields(&steady(&reads), json!({"content_chars": pieces.concat().len() + 1}));
    }
}

#[test]
fn reasoning_is_found_under_further_names() {
    for thought in [
        json!({"reasoning_text": "Hmm"}),
        json!({"thinking": "Hmm"}),
        json!({"reasoning": {"content": "Hmm"}}),
        json!({"thinking_blocks": [{"thinking": "Hmm"}]}),
    ] {
        assert_fields(
            &steady(&[delta(thought)]),
            json!({"reasoning_chars": 3, "content_chars": 0}),
        );
    }
}

#[test]
fn reasoning_that_is_sent_in_two_ways_counts_once() {
    let with_tags = [
        delta(json!({"content": "<think>Hmm", "reasoning_content": "Hmm"})),
        content("</think>Hi"),
    ];
    let with_summary = events(json!([
        {"type": "response.reasoning_text.delta", "delta": "Hmm"},
        {"type": "response.reasoning_summary_text.delta", "delta": "Hmm"},
        {"type": "response.output_text.delta", "delta": "Hi"},
    ]));
    for reads in [&with_tags[..], &with_summary[..]] {
        assert_fields(
            &steady(reads),
            json!({"reasoning_chars": 3, "content_chars": 2}),
        );
    }
}

#[test]
fn what_came_before_a_lone_closing_tag_was_reasoning() {
    let pieces = ["So", " tides.\n", "</think>", "\n", "Hi"];
    assert_sorted(&pieces, 10, 3);
    let expected = json!({"first_token_ms": 100, "first_reasoning_ms": 100, "first_content_ms": 500,
        "rhythm": [[100, 2, 0, 1, 0], [100, 8, 0, 1, 0], [200, 0, 0, 1, 0], [100, 0, 3, 1, 0]]});
    assert_fields(&steady(&pieces.map(content)), expected);
    assert_sorted(&["</think>", "Hi"], 0, 2);
}

#[test]
fn a_tag_that_the_answer_speaks_of_is_text() {
    for answer in [
        "End it with </think> always.",
        "Write `</think>`.",
        "Use <think>a\n</think>.",
    ] {
        assert_sorted(&[answer], 0, answer.len());
    }
    let record = steady(&[reasoning("Hmm"), content("Yes.\n"), content("</think>")]);
    assert_fields(&record, json!({"reasoning_chars": 3, "content_chars": 13}));
}

#[test]
fn harmony_channels_are_reasoning_answer_and_tool_calls() {
    let pieces = [
        "<|channel|>analysis<|message|>",
        "a<b",
        "<|end|><|start|>assistant<|channel|>final<|message|>Hello",
        "<|end|><|start|>assistant<|channel|>commentary to=functions.f <|constrain|>json<|message|>{}<|call|>",
    ];
    assert_sorted(&pieces, 3, 5);
    let expected = json!({"first_token_ms": 200, "first_content_ms": 300, "first_tool_ms": 400});
    assert_fields(&steady(&pieces.map(content)), expected);
}

#[test]
fn a_spoken_answer_is_its_transcript() {
    let reads = [
        json!({"audio": {"data": "AAAA"}}),
        json!({"audio": {"transcript": "Hi"}}),
    ]
    .map(delta);
    assert_fields(
        &steady(&reads),
        json!({"first_content_ms": 200, "content_chars": 2}),
    );
}

#[test]
fn usage_is_read_inside_a_choice() {
    let usage = json!({"prompt_tokens": 9, "completion_tokens": 7});
    let last = sse(json!({"choices": [{"delta": {}, "finish_reason": "stop", "usage": usage}]}));
    assert_fields(
        &steady(&[last]),
        json!({"input_tokens": 9, "output_tokens": 7}),
    );
}
