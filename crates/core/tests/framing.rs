//! Server-sent events in every form that the standard allows, and some that it does not.

mod common;

use common::*;
use serde_json::json;

const HI: &str = r#"{"choices":[{"delta":{"content":"Hi"}}]}"#;

#[test]
fn every_line_ending_is_accepted() {
    for end in ["\n", "\r\n", "\r"] {
        let record = steady(&[
            format!("data: {HI}{end}{end}"),
            format!("data: [DONE]{end}{end}"),
        ]);
        assert_fields(
            &record,
            json!({"first_content_ms": 100, "content_chars": 2, "outcome": "completed"}),
        );
    }
}

#[test]
fn a_cr_lf_pair_split_across_reads_is_one_line_end() {
    let record = steady(&[
        "data: {\"choices\":\r",
        "\ndata: [{\"delta\":{\"content\":\"Hi\"}}]}\r",
        "\n\r\n",
    ]);
    assert_fields(
        &record,
        json!({"first_content_ms": 300, "content_chars": 2}),
    );
}

#[test]
fn a_byte_order_mark_comments_and_pings_set_only_the_first_chunk() {
    let record = steady(&[
        "\u{feff}: keepalive\n\n",
        "event: ping\ndata: not json\n\n",
        &format!("id: 1\ndata:{HI}\n\n"),
    ]);
    assert_fields(
        &record,
        json!({"first_chunk_ms": 100, "first_token_ms": 300, "events": 1, "chunks": 1}),
    );
}

#[test]
fn a_last_event_without_its_blank_line_counts_if_its_json_is_whole() {
    assert_fields(
        &steady(&[format!("data: {HI}")]),
        json!({"first_content_ms": 100, "content_chars": 2}),
    );
    let cut = steady(&[content("Hi"), format!("data: {}", &HI[..HI.len() - 1])]);
    assert_fields(&cut, json!({"content_chars": 2, "outcome": "truncated"}));
}

#[test]
fn an_event_of_several_megabytes_is_read() {
    let event = delta(json!({"images": ["A".repeat(5 << 20)], "content": "Look"})) + DONE;
    let record = steady(&event.as_bytes().chunks(1 << 16).collect::<Vec<_>>());
    assert_fields(&record, json!({"content_chars": 4, "outcome": "completed"}));
}

#[test]
fn past_a_limit_the_start_is_kept_and_the_rest_is_missing_with_the_reason() {
    let cases = [
        (
            "event_too_large",
            format!("data: \"{}", "A".repeat(9 << 20)),
        ),
        (
            "event_too_large",
            format!("data: [{}0]\n\n", "0,".repeat(600_000)),
        ),
        ("event_too_large", content(&"A".repeat(9 << 20))),
        ("event_too_deep", format!("data: {}\n\n", "[".repeat(129))),
    ];
    for (reason, event) in cases {
        let record = steady(&[content("Hi"), event, content("there")]);
        let missing = json!({"last_token_ms": reason, "content_chars": reason});
        assert_fields(
            &record,
            json!({"first_content_ms": 100, "content_chars": null, "missing": missing}),
        );
    }
}

#[test]
fn a_stream_of_no_dialect_says_so() {
    let record = steady(&[sse(json!({"unread": 3}))]);
    assert_fields(
        &record,
        json!({"dialect": null, "missing": {"first_token_ms": "unknown_dialect"}}),
    );
}
