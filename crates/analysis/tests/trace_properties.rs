//! What holds for the waterfall of every traced request.

mod common;

use common::trace::{
    STREAM_MS, TRANSIT_MS, ZERO_MS, browser, failed, holding, request, root, span,
};
use firstink_analysis::Waterfall;
use firstink_core::Field;
use proptest::prelude::*;
use serde_json::{Value, json};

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
