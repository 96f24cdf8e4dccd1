//! The waterfall of a request whose back end has a trace.

mod common;

use firstink_analysis::{Request, Waterfall, one_request};
use firstink_core::Field;
use proptest::prelude::*;
use serde_json::{Value, json};

/// When the request reaches the back end, by the back end's clock.
const ZERO_MS: f64 = 1.7e12;

/// Between the browser and the back end, there and back.
const TRANSIT_MS: f64 = 40.0;

/// From an answer's first text to its end.
const STREAM_MS: f64 = 600.0;

fn span(
    id: &str,
    parent: &str,
    kind: Option<&str>,
    name: &str,
    [start_ms, end_ms]: [f64; 2],
) -> Value {
    json!({"id": id, "parent": parent, "kind": kind, "name": name, "start_ms": start_ms, "end_ms": end_ms})
}

fn root(end_ms: f64) -> Value {
    span("root", "page", Some("server"), "POST", [0.0, end_ms])
}

/// A call that has its first chunk after 200 ms, and then streams.
fn call(id: &str, parent: &str, start_ms: f64) -> Value {
    let mut call = span(
        id,
        parent,
        Some("call"),
        "chat",
        [start_ms, start_ms + 200.0 + STREAM_MS],
    );
    call["first_chunk_ms"] = 200.into();
    call
}

fn failed(mut span: Value) -> Value {
    span["failed"] = true.into();
    span
}

fn holding(spans: &[Value]) -> Value {
    json!({"id": format!("spans-{}", spans[0]["id"]), "vantage": "server", "hop": "span", "trace_id": "t", "time": ZERO_MS, "spans": spans})
}

/// A browser's record of text that left the back end at `sent_ms`.
fn browser(sent_ms: f64) -> Value {
    let text_ms = sent_ms + TRANSIT_MS;
    json!({"id": "b", "trace_id": "t", "span_id": "page", "outcome": "completed", "time": 5e12,
        "first_token_ms": text_ms, "first_content_ms": text_ms, "total_ms": text_ms + STREAM_MS})
}

fn request(records: Vec<Value>) -> Request {
    one_request(common::requests(records), "b").unwrap()
}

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

/// What a back end does, in this order, before the call that answers.
#[derive(Clone, Copy, Debug)]
struct Delays {
    retrieval_ms: f64,
    retry_ms: Option<f64>,
    tool_ms: Option<f64>,
}

/// The sources beside the trace.
#[derive(Clone, Copy, Debug)]
struct Sources {
    app_edge: bool,
    nginx: bool,
    model_edge: bool,
    /// The back end passes the request id on to the model.
    passes_id: bool,
}

/// All records of one request, each with the ids that its maker would really have.
fn simulate(delays: Delays, sources: Sources) -> Vec<Value> {
    let front_id = (sources.app_edge || sources.nginx).then(|| "a".repeat(32));
    let mut records = Vec::new();
    let mut spans = vec![span(
        "r",
        "root",
        None,
        "retrieve",
        [0.0, delays.retrieval_ms],
    )];
    let mut at_ms = delays.retrieval_ms;
    let mut add_call = |number: u8, start_ms: f64, first_ms: Option<f64>, total_ms: f64| {
        let id = format!("call{number}");
        let mut node = span(
            &id,
            "root",
            Some("call"),
            "chat",
            [start_ms, start_ms + total_ms],
        );
        node["first_chunk_ms"] = first_ms.into();
        node["failed"] = first_ms.is_none().into();
        let outcome = if first_ms.is_some() {
            "completed"
        } else {
            "error"
        };
        let response_id = first_ms.map(|_| format!("chatcmpl-0123456789{number}"));
        records.push(json!({"id": format!("t-{id}"), "vantage": "server", "hop": "app", "trace_id": "t", "model": "m",
            "time": ZERO_MS + start_ms, "response_id": response_id, "outcome": outcome, "first_chunk_ms": first_ms, "total_ms": total_ms}));
        if sources.model_edge {
            let own_id = number.to_string().repeat(32);
            let request_id = front_id
                .clone()
                .filter(|_| sources.passes_id)
                .unwrap_or(own_id);
            let first_ms = first_ms.map(|ms| ms - 2.0);
            records.push(json!({"id": format!("e{number}"), "vantage": "edge", "hop": "model", "trace_id": "t", "parent_span_id": id,
                "time": 3e12 + start_ms, "request_id": request_id, "response_id": response_id, "outcome": outcome,
                "first_token_ms": first_ms, "first_content_ms": first_ms, "total_ms": total_ms - 2.0}));
        }
        node
    };
    if let Some(retry_ms) = delays.retry_ms {
        spans.push(add_call(1, at_ms, None, 30.0));
        at_ms += retry_ms;
    }
    if let Some(tool_ms) = delays.tool_ms {
        spans.push(add_call(2, at_ms, Some(190.0), 200.0));
        spans.push(span(
            "tool",
            "root",
            Some("tool"),
            "search",
            [at_ms + 200.0, at_ms + 200.0 + tool_ms],
        ));
        at_ms += 200.0 + tool_ms;
    }
    spans.push(add_call(3, at_ms, Some(200.0), 200.0 + STREAM_MS));
    let sent_ms = at_ms + 200.0;
    spans.push(root(sent_ms + STREAM_MS));
    // Each span comes in an export of its own.
    records.extend(spans.chunks(1).map(holding));

    let mut page = browser(sent_ms);
    page["request_id"] = front_id.clone().into();
    records.push(page);
    if sources.app_edge {
        records.push(json!({"id": "front", "vantage": "edge", "hop": "app", "trace_id": "t", "parent_span_id": "page", "time": 4e12,
            "request_id": front_id, "first_token_ms": sent_ms + 5.0, "first_content_ms": sent_ms + 5.0, "total_ms": sent_ms + STREAM_MS + 5.0}));
    }
    if sources.nginx {
        records.push(
            json!({"id": "log", "vantage": "server", "hop": "nginx", "trace_id": "t", "time": 2e12,
            "request_id": front_id, "headers_ms": 3, "total_ms": sent_ms + STREAM_MS + 9.0}),
        );
    }
    records
}

fn any_request() -> impl Strategy<Value = (Delays, Sources, Vec<Value>)> {
    let ms = || (100..3000_u32).prop_map(f64::from);
    let delays = (ms(), prop::option::of(ms()), prop::option::of(ms()));
    (delays, any::<[bool; 4]>()).prop_flat_map(|((retrieval_ms, retry_ms, tool_ms), flags)| {
        let [app_edge, nginx, model_edge, passes_id] = flags;
        let delays = Delays {
            retrieval_ms,
            retry_ms,
            tool_ms,
        };
        let sources = Sources {
            app_edge,
            nginx,
            model_edge,
            passes_id,
        };
        (
            Just(delays),
            Just(sources),
            Just(simulate(delays, sources)).prop_shuffle(),
        )
    })
}

proptest! {
    /// Whatever is added to the trace, every source joins and every delay stays where it was planted.
    #[test]
    fn adding_a_source_never_makes_the_answer_worse((delays, sources, records) in any_request()) {
        let request = request(records);
        let has = |id: &str| request.records().iter().any(|record| record.text(Field::Id) == Some(id));
        let joined = ["t-call3", "front", "log", "e3"].map(has);
        prop_assert_eq!(joined, [true, sources.app_edge, sources.nginx, sources.model_edge]);
        prop_assert_eq!(request.label(Field::Model), Some("m"));

        let waterfall = Waterfall::of(&request);
        let ms = |name: &str| waterfall.segments.iter().find(|it| it.name == name).map(|it| it.ms);
        let provider_ms = if delays.tool_ms.is_some() { 400.0 } else { 200.0 };
        prop_assert_eq!(
            ["span:retrieve", "retry", "tool:search", "provider", "unexplained", "reasoning"].map(ms),
            [Some(delays.retrieval_ms), delays.retry_ms, delays.tool_ms, Some(provider_ms), None, None]
        );
    }

    #[test]
    fn the_segments_add_up_to_the_wait_whatever_the_trace_claims(
        sent_ms in 0.0..3000.0_f64,
        spans in prop::collection::vec((0..6_u8, 0..6_u8, prop::option::of("server|client|call|tool"), -500.0..3000.0_f64, 0.0..3000.0_f64, any::<bool>()), 1..8),
    ) {
        let spans = spans.iter().map(|(id, parent, kind, start_ms, ms, has_failed)| {
            let span = span(&id.to_string(), &parent.to_string(), kind.as_deref(), "work", [*start_ms, start_ms + ms]);
            if *has_failed { failed(span) } else { span }
        });
        let found = Waterfall::of(&request(vec![browser(sent_ms), holding(&spans.collect::<Vec<_>>())]));
        let sum: f64 = found.segments.iter().map(|segment| segment.ms).sum();
        prop_assert!((sum - sent_ms - TRANSIT_MS).abs() < 0.11 && found.segments.iter().all(|it| it.ms >= 0.0), "{:?}", found.segments);
    }
}
