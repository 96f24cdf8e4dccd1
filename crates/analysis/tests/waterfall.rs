//! The segments of one request.

mod common;

use firstink_analysis::Waterfall;
use proptest::prelude::*;
use serde_json::{Value, json};

fn waterfall(records: impl IntoIterator<Item = Value>) -> Waterfall {
    let with_id = |mut json: Value| {
        json["request_id"] = "r".into();
        json["trace_id"] = "t".into();
        json
    };
    let [request] = &common::requests(records.into_iter().map(with_id))[..] else {
        panic!("not one request")
    };
    Waterfall::of(request)
}

fn segments(records: impl IntoIterator<Item = Value>) -> String {
    waterfall(records)
        .segments
        .iter()
        .map(|segment| format!("{} {}", segment.name, segment.ms))
        .collect::<Vec<_>>()
        .join(", ")
}

/// A model server's record. Each span is its name, its start, its end and its branch.
fn server(first_token_ms: u32, spans: &[(&str, i32, i32, Option<&str>)]) -> Value {
    let spans: Vec<_> = spans
        .iter()
        .map(|(name, start, end, branch)| json!({"name": name, "start_ms": start, "end_ms": end, "branch": branch}))
        .collect();
    json!({"vantage": "server", "server_first_token_ms": first_token_ms, "spans": spans, "time": 10_000})
}

fn edge(hop: &str, first_token_ms: u32) -> Value {
    json!({"vantage": "edge", "hop": hop, "first_token_ms": first_token_ms})
}

#[test]
fn a_whole_chain_is_split_from_the_click_to_the_paint() {
    let records = [
        json!({"vantage": "server", "server_first_token_ms": 300, "queue_ms": 100, "prefill_ms": 180}),
        edge("inner", 310),
        json!({"lead_ms": 20, "first_token_ms": 1000, "first_content_ms": 1500, "first_paint_ms": 1530.5}),
        edge("outer", 950),
    ];
    assert_eq!(
        segments(records.clone()),
        "lead 20, network 50, hop:outer 640, hop:inner 10, queue 100, prefill 180, unexplained 20, reasoning 500, render 30.5"
    );
    let found = waterfall(records);
    assert_eq!(
        (found.dominant.as_deref(), found.total_ms),
        (Some("hop:outer"), 1550.5)
    );
}

#[test]
fn without_an_edge_it_is_transit_and_a_log_only_narrows_it_down() {
    let records = [
        json!({"headers_ms": 3000, "first_token_ms": 3000, "buffered": "whole"}),
        json!({"vantage": "server", "hop": "nginx", "headers_ms": 2, "total_ms": 2990}),
        json!({"vantage": "server", "server_first_token_ms": 200}),
    ];
    assert_eq!(segments(records.clone()), "transit 2800, server 200");
    let notes = waterfall(records).notes.join("\n");
    assert!(
        notes.contains("Something between the server and the browser buffers the stream")
            && notes.contains("2.80 s late")
    );
    assert!(
        notes.contains("nginx had the response's headers after 2 ms, which is not a first token")
            && !notes.contains("network")
    );
}

#[test]
fn a_queue_that_the_server_does_not_report_is_not_blamed_on_the_network() {
    let records = [
        json!({"first_token_ms": 7340, "prefill_ms": 289}),
        edge("e", 7332),
    ];
    assert_eq!(
        segments(records.clone()),
        "network 8, prefill 289, unexplained 7043"
    );
    assert!(waterfall(records.clone()).notes[0].contains("reports no queue"));
    assert_eq!(
        segments([records[0].clone()]),
        "prefill 289, unexplained 7051"
    );
}

#[test]
fn only_the_part_of_a_transfer_that_outlasts_the_forward_pass_counts() {
    let spans = |end| {
        [
            ("queue", 0, 100, None),
            ("forward", 100, 600, None),
            ("kv_transfer", 200, end, None),
        ]
    };
    assert_eq!(
        segments([server(600, &spans(500))]),
        "queue 100, prefill 500"
    );
    assert_eq!(
        segments([server(1000, &spans(900))]),
        "queue 100, prefill 500, kv_ready 300, unexplained 100"
    );
}

#[test]
fn the_slowest_branch_counts_and_its_holes_are_unexplained() {
    let ranks = [
        ("prefill", 0, 700, Some("0")),
        ("prefill", 0, 300, Some("1")),
        ("kv_transfer", 500, 900, Some("1")),
        ("decode", 900, 5000, None),
    ];
    assert_eq!(
        segments([server(950, &ranks)]),
        "prefill 300, kv_ready 400, first_decode 50, unexplained 200"
    );
    let phases = [
        ("retrieval", 0, 200, Some("a")),
        ("guardrail", 0, 80, Some("b")),
        ("prefill", 200, 500, Some("0")),
    ];
    assert_eq!(
        segments([server(500, &phases)]),
        "span:retrieval 200, prefill 300"
    );
}

#[test]
fn a_retrieval_before_the_call_comes_out_of_transit_and_one_after_it_does_not_count() {
    let span = |name: &str, time: u32, ms: u32| json!({"vantage": "server", "hop": "span", "time": time, "spans": [{"name": name, "start_ms": 0, "end_ms": ms}]});
    let spans = [
        span("retrieval", 9_000, 900),
        span("queue", 10_000, 50),
        span("guardrail", 12_000, 400),
    ];
    let records = [json!({"first_token_ms": 1300}), server(200, &[])]
        .into_iter()
        .chain(spans);
    assert_eq!(
        segments(records),
        "transit 200, span:retrieval 900, queue 50, unexplained 150"
    );
}

#[test]
fn a_servers_stages_name_the_cause() {
    for (whole, queue, prefill, kv_ready, expected) in [
        (2400, 100, 1900, 200, "prefill"),
        (45_000, 38_000, 5000, 1000, "queue"),
        (90_000, 200, 8000, 81_000, "kv_ready"),
    ] {
        let found = waterfall([
            json!({"vantage": "server", "server_first_token_ms": whole, "queue_ms": queue, "tokenize_ms": 100,
            "prefill_ms": prefill, "kv_ready_ms": kv_ready, "first_decode_ms": 50, "flush_ms": 50}),
        ]);
        assert_eq!(
            (found.dominant.as_deref(), found.total_ms),
            (Some(expected), whole.into())
        );
    }
}

#[test]
fn stripped_reasoning_a_give_up_and_a_contradiction_are_said() {
    let says = |records: &[Value], words: &str| {
        let notes = waterfall(records.to_vec()).notes;
        assert!(notes.iter().any(|note| note.contains(words)), "{notes:?}");
    };
    let browser = json!({"first_token_ms": 5000, "first_content_ms": 5000});
    says(
        &[
            browser.clone(),
            json!({"vantage": "server", "server_first_token_ms": 200, "reasoning_tokens": 300}),
        ],
        "300 tokens of reasoning",
    );
    says(
        &[
            browser.clone(),
            json!({"vantage": "edge", "first_reasoning_ms": 200, "first_token_ms": 200, "first_content_ms": 4900}),
        ],
        "4.70 s of reasoning",
    );
    says(&[browser, server(6000, &[])], "1.00 s more");
    let gave_up = [
        json!({"outcome": "aborted", "total_ms": 800}),
        json!({"vantage": "server", "queue_ms": 700}),
    ];
    says(&gave_up, "aborted with no first token seen");
    assert_eq!(segments(gave_up), "queue 700, unexplained 100");
}

#[test]
fn a_give_up_on_a_held_stream_names_the_hop_that_held_it() {
    let aborted = |hop: &str, total_ms: u32| json!({"vantage": "edge", "hop": hop, "outcome": "aborted", "total_ms": total_ms});
    let records = [
        json!({"outcome": "aborted", "total_ms": 1500}),
        aborted("outer", 1490),
        edge("inner", 200),
    ];
    assert_eq!(
        segments(records.clone()),
        "network 10, hop:outer 1290, unexplained 200"
    );
    assert!(waterfall(records).notes[1].starts_with(
        "The first token left edge inner, and 1.29 s later it had not reached edge outer"
    ));
    assert_eq!(
        segments([edge("inner", 1500), aborted("outer", 1000)]),
        "unexplained 1000",
        "the outer one timed out first"
    );
}

#[test]
fn decoding_does_not_decide_between_branches_and_a_later_branch_keeps_the_one_before_it() {
    let ranks = [
        ("prefill", 0, 300, Some("0")),
        ("decode", 300, 5000, Some("0")),
        ("prefill", 0, 950, Some("1")),
        ("decode", 950, 5000, Some("1")),
    ];
    assert_eq!(
        segments([server(1000, &ranks)]),
        "prefill 950, first_decode 50"
    );
    let apart = [
        ("prefill", 0, 800, Some("p")),
        ("kv_transfer", 700, 900, Some("d")),
        ("first_decode", 900, 1000, Some("d")),
    ];
    assert_eq!(
        segments([server(1000, &apart)]),
        "prefill 800, kv_ready 100, first_decode 100"
    );
}

#[test]
fn a_back_ends_work_lies_outside_the_server_and_within_the_request() {
    let app = json!({"vantage": "server", "hop": "app", "first_token_ms": 1900, "spans": [{"name": "retrieval", "start_ms": 0, "end_ms": 1500}]});
    let long_ago = json!({"vantage": "server", "hop": "span", "time": 1, "spans": [{"name": "tool", "start_ms": 0, "end_ms": 1700}]});
    let records = [
        json!({"first_token_ms": 2000}),
        app,
        server(300, &[]),
        long_ago,
    ];
    assert_eq!(
        segments(records.clone()),
        "transit 100, hop:app 100, span:retrieval 1500, server 300"
    );
    assert_eq!(waterfall(records[1..].to_vec()).total_ms, 1900.0);
}

#[test]
fn a_record_without_a_first_token_is_split_up_to_what_it_has() {
    for (record, until, total_ms) in [
        (
            json!({"wait_ms": 900, "lead_ms": 50}),
            "first_paint_ms",
            900.0,
        ),
        (
            json!({"vantage": "server", "hop": "nginx", "total_ms": 509}),
            "total_ms",
            509.0,
        ),
        (
            json!({"vantage": "server", "outcome": "error", "total_ms": 30_000, "queue_ms": 100}),
            "total_ms",
            30_000.0,
        ),
        (
            json!({"vantage": "server", "total_ms": 30_000, "queue_ms": 100}),
            "server_first_token_ms",
            100.0,
        ),
    ] {
        let found = waterfall([record]);
        assert_eq!((&found.until[..], found.total_ms), (until, total_ms));
    }
}

proptest! {
    #[test]
    fn the_segments_add_up_to_the_wait_whatever_the_records_claim(
        (lead, first, later) in (0.0..500.0_f64, 0.0..3000.0_f64, 0.0..500.0_f64),
        [at_edge, at_server, queue, prefill] in prop::array::uniform4(prop::option::of(0.0..3000.0_f64)),
        spans in prop::collection::vec(("queue|prefill|kv_write|other", -100.0..3000.0_f64, 0.0..2000.0_f64, prop::option::of("[ab]")), 0..6),
    ) {
        let spans: Vec<_> = spans.iter().map(|(name, from, ms, branch)| json!({"name": name, "start_ms": from, "end_ms": from + ms, "branch": branch})).collect();
        let found = waterfall([
            json!({"lead_ms": lead, "first_token_ms": first, "first_content_ms": first, "first_paint_ms": first + later}),
            json!({"vantage": "edge", "first_token_ms": at_edge}),
            json!({"vantage": "server", "server_first_token_ms": at_server, "queue_ms": queue, "prefill_ms": prefill, "spans": spans}),
        ]);
        let sum: f64 = found.segments.iter().map(|segment| segment.ms).sum();
        prop_assert!((sum - (lead + first + later)).abs() < 0.11 && found.segments.iter().all(|segment| segment.ms >= 0.0), "{:?}", found.segments);
    }
}
