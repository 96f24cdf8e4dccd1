//! Gaps, stalls, the reader, the rate and the outcome, with stamps given by hand.

mod common;

use common::*;
use firstink_core::{Channel, Ending, Millis, Options, Timeline};
use serde_json::json;

#[test]
fn gaps_lie_between_reads_that_carried_output() {
    let record = play(&[
        (500.0, content("a")),
        (510.0, content("b") + &content("c")),
        (520.0, ": ping\n\n".into()),
        (540.0, content("d")),
        (2040.0, content("e")),
        (9000.0, DONE.into()),
    ]);
    assert_fields(
        &record,
        json!({"chunks": 4, "events": 5, "gap_p50_ms": 30, "gap_p95_ms": 1353, "gap_max_ms": 1500,
            "stalls": 1, "stalled_ms": 1500, "last_token_ms": 2040, "total_ms": 9000}),
    );
}

#[test]
fn silence_before_an_abort_an_error_or_leaving_is_a_gap() {
    for (ending, outcome) in [
        (Ending::Aborted, "aborted"),
        (Ending::Failed, "truncated"),
        (Ending::Abandoned, "abandoned"),
    ] {
        let record = play_until(&[(100.0, content(&"x".repeat(24)))], 5100.0, ending);
        assert_fields(
            &record,
            json!({"outcome": outcome, "gap_max_ms": 5000, "stalls": 1, "reader_starved_ms": 4000}),
        );
    }
}

#[test]
fn cancelling_after_the_end_marker_is_no_abort() {
    let record = play_until(&[(100.0, content("Hi") + DONE)], 120.0, Ending::Aborted);
    assert_fields(&record, json!({"outcome": "completed", "gap_max_ms": null}));
}

#[test]
fn a_refused_request_and_a_failed_connection_are_errors() {
    let mut refused = Timeline::new(Options::default());
    refused.status(429);
    refused.chunk(Millis(20.0), br#"{"error": {"type": "rate_limit_error"}}"#);
    let record = refused.finish(Millis(21.0), Ending::Closed);
    assert_fields(
        &record,
        json!({"outcome": "error", "status": 429, "error_type": "rate_limit_error"}),
    );

    let record = Timeline::new(Options::default()).finish(Millis(3.0), Ending::Failed);
    assert_fields(
        &record,
        json!({"outcome": "error", "status": null, "error_type": "network", "first_chunk_ms": null}),
    );
}

#[test]
fn a_reader_starves_only_when_the_text_runs_out() {
    // 48 characters last two seconds; 7 Han characters last one.
    let starved = |first: &str| play(&[(100.0, content(first)), (3100.0, content("x") + DONE)]);
    assert_fields(
        &starved(&"x".repeat(48)),
        json!({"reader_starved_ms": 1000}),
    );
    assert_fields(&starved(&"x".repeat(96)), json!({"reader_starved_ms": 0}));
    assert_fields(
        &starved("等待之后是阅读"),
        json!({"reader_starved_ms": 2000}),
    );
}

#[test]
fn the_rate_leaves_out_reasoning_that_was_not_streamed() {
    let billed = usage(
        json!({"completion_tokens": 511, "completion_tokens_details": {"reasoning_tokens": 500}}),
    );
    let hidden = steady(&[content("a"), content("b"), content("c"), billed.clone()]);
    assert_fields(&hidden, json!({"tokens_per_s": 50}));
    let summary = steady(&[
        reasoning("In short"),
        content("a"),
        content("b"),
        content("c"),
        billed.clone(),
    ]);
    assert_fields(&summary, json!({"tokens_per_s": 50}));
    let streamed = steady(&[
        reasoning(&"x".repeat(2000)),
        content("a"),
        content("b"),
        billed,
    ]);
    assert_fields(&streamed, json!({"tokens_per_s": 2550}));
}

#[test]
fn there_is_no_rate_without_usage_or_with_under_three_chunks() {
    let billed = usage(json!({"completion_tokens": 50}));
    assert_fields(
        &steady(&[content("a"), content("b"), billed]),
        json!({"tokens_per_s": null}),
    );
    assert_fields(
        &steady(&["a", "b", "c"].map(content)),
        json!({"tokens_per_s": null}),
    );
}

#[test]
fn a_long_wait_is_not_capped() {
    let record = play(&[(150_000.0, content("a")), (300_123.4, content("b") + DONE)]);
    assert_fields(
        &record,
        json!({"first_content_ms": 150_000, "gap_max_ms": 150_123.4}),
    );
}

#[test]
fn text_by_hand_needs_no_dialect() {
    let mut timeline = Timeline::new(Options::default());
    timeline.text(Millis(10.0), Channel::Reasoning, "Hmm");
    timeline.text(Millis(30.0), Channel::Content, "Héllo");
    assert_eq!(timeline.latest(Channel::Content), "Héllo");
    assert_fields(
        &timeline.finish(Millis(40.0), Ending::Closed),
        json!({"outcome": "completed", "first_content_ms": 30, "rhythm": [[10, 3, 0, 1, 0], [20, 0, 5, 1, 0]]}),
    );
}
