//! The waterfall of a request whose back end has a trace.

mod common;

use common::trace::{browser, call, failed, holding, request, root, span};
use firstink_analysis::{Waterfall, one_request};
use serde_json::{Value, json};

fn segments(browser: Value, spans: &[Value]) -> String {
    let waterfall = Waterfall::of(&request(vec![browser, holding(spans)]));
    let named = waterfall
        .segments
        .iter()
        .map(|it| format!("{} {}", it.name, it.ms));
    named.collect::<Vec<_>>().join(", ")
}

#[test]
fn only_what_the_answer_waited_for_counts() {
    let spans = [
        root(1800.0),
        span("rag", "root", None, "rag", [100.0, 900.0]),
        span("db", "rag", None, "vector query", [100.0, 600.0]),
        span(
            "http",
            "db",
            Some("client"),
            "POST db.example",
            [110.0, 590.0],
        ),
        span("shorter", "root", None, "guardrail", [150.0, 400.0]),
        span("beside", "root", None, "audit log", [50.0, 1500.0]),
        span(
            "direct",
            "root",
            Some("client"),
            "GET flags.example",
            [900.0, 950.0],
        ),
        call("title", "root", 1150.0),
        call("answer", "root", 1000.0),
    ];
    assert_eq!(
        segments(browser(1200.0), &spans),
        "transit 40, backend 150, span:vector query 500, span:rag 300, span:GET flags.example 50, provider 200"
    );
}

#[test]
fn a_tool_is_no_reasoning_even_within_the_span_of_its_call() {
    let mut browser = browser(1400.0);
    browser["first_token_ms"] = 240.into();
    let spans = [
        root(2000.0),
        span("first", "root", Some("call"), "chat", [0.0, 1200.0]),
        span("tool", "first", Some("tool"), "search", [200.0, 1200.0]),
        span("inner", "tool", None, "query", [300.0, 1100.0]),
        call("answer", "root", 1200.0),
    ];
    assert_eq!(
        segments(browser, &spans),
        "transit 40, provider 400, tool:search 1000"
    );
}

#[test]
fn a_retry_is_found_between_calls_and_within_one() {
    let refused = failed(span("refused", "root", Some("call"), "chat", [0.0, 50.0]));
    let between = [root(1800.0), refused, call("answer", "root", 1000.0)];
    let within = [
        root(1800.0),
        span("answer", "root", Some("call"), "chat", [0.0, 1800.0]),
        failed(span("one", "answer", Some("client"), "POST", [0.0, 50.0])),
        span("two", "answer", Some("client"), "POST", [1000.0, 1800.0]),
    ];
    for spans in [&between[..], &within] {
        assert_eq!(
            segments(browser(1200.0), spans),
            "transit 40, retry 1000, provider 200"
        );
    }
}

#[test]
fn a_stream_that_is_held_on_its_way_is_not_blamed_on_the_provider() {
    let mut held = browser(800.0);
    held["total_ms"] = 841.into();
    held["buffered"] = "whole".into();
    assert_eq!(
        segments(held, &[root(800.0), call("answer", "root", 0.0)]),
        "transit 640, provider 200"
    );
}

#[test]
fn a_short_answer_that_came_in_one_read_was_held_too() {
    let held = json!({"id": "b", "trace_id": "t", "first_token_ms": 840, "total_ms": 841, "chunks": 1, "events": 8});
    assert_eq!(
        segments(held, &[root(800.0), call("answer", "root", 0.0)]),
        "transit 640, provider 200"
    );
}

#[test]
fn a_server_span_may_end_with_its_headers() {
    let spans = [root(505.0), call("answer", "root", 500.0)];
    assert_eq!(
        segments(browser(700.0), &spans),
        "transit 40, backend 500, provider 200"
    );
}

#[test]
fn shown_reasoning_is_not_the_providers_time() {
    let mut browser = browser(500.0);
    browser["first_reasoning_ms"] = 240.into();
    browser["first_token_ms"] = 240.into();
    let mut answer = call("answer", "root", 0.0);
    answer["end_ms"] = 1100.into();
    assert_eq!(
        segments(browser, &[root(1100.0), answer]),
        "transit 40, provider 200, reasoning 300"
    );
}

#[test]
fn a_person_who_gave_up_waited_for_what_was_running() {
    let left = json!({"id": "b", "trace_id": "t", "outcome": "aborted", "total_ms": 700});
    let retrieval = span("r", "root", None, "retrieve", [0.0, 1000.0]);
    let spans = [root(1800.0), retrieval, call("answer", "root", 1000.0)];
    assert_eq!(segments(left, &spans), "transit 0, span:retrieve 700");
}

#[test]
fn another_service_may_have_another_clock() {
    let off_ms = 60_000.0;
    let spans = [
        root(1320.0),
        span("out", "root", Some("client"), "POST agent", [0.0, 1320.0]),
        span(
            "in",
            "out",
            Some("server"),
            "POST",
            [off_ms, off_ms + 1300.0],
        ),
        span("r", "in", None, "retrieve", [off_ms, off_ms + 500.0]),
        call("answer", "in", off_ms + 500.0),
    ];
    assert_eq!(
        segments(browser(720.0), &spans),
        "transit 50, span:retrieve 500, provider 210"
    );
}

#[test]
fn two_server_spans_of_one_request_are_one() {
    let spans = [
        root(810.0),
        span("endpoint", "root", None, "fastapi.endpoint", [10.0, 210.0]),
        span(
            "twin",
            "page",
            Some("server"),
            "Received Proxy Server Request",
            [1.0, 810.0],
        ),
        call("answer", "twin", 10.0),
    ];
    assert_eq!(
        segments(browser(210.0), &spans),
        "transit 40, backend 10, provider 200"
    );
}

#[test]
fn of_two_requests_in_one_trace_each_gets_its_own_part() {
    let mut other = browser(200.0);
    other["id"] = "b2".into();
    other["span_id"] = "page2".into();
    let spans = [
        root(1300.0),
        span("r", "root", None, "retrieve", [0.0, 500.0]),
        call("answer", "root", 500.0),
        span("root2", "page2", Some("server"), "POST", [100.0, 900.0]),
        call("answer2", "root2", 100.0),
    ];
    let requests = common::requests([browser(700.0), other, holding(&spans)]);
    let dominant = |id| {
        Waterfall::of(&one_request(requests.clone(), id).unwrap())
            .dominant
            .unwrap()
    };
    assert_eq!(
        [dominant("b"), dominant("b2")],
        ["span:retrieve", "provider"]
    );
}

#[test]
fn a_waterfall_without_a_trace_says_what_to_do() {
    let notes = |record| Waterfall::of(&request(vec![record])).notes.join(" ");
    assert!(notes(json!({"id": "b", "first_token_ms": 900})).contains("data-traceparent"));
    assert!(notes(browser(900.0)).contains("Point the back end's OTLP exporter at the collector"));
}

#[test]
fn network_is_only_before_an_edge_whose_response_the_browser_got() {
    for (request_id, name) in [(json!("r"), "network"), (json!(null), "transit")] {
        let edge =
            json!({"vantage": "edge", "trace_id": "t", "request_id": "r", "first_token_ms": 200});
        let mut browser = browser(1200.0);
        browser["request_id"] = request_id;
        assert_eq!(
            Waterfall::of(&request(vec![browser, edge]))
                .dominant
                .unwrap(),
            name
        );
    }
}
