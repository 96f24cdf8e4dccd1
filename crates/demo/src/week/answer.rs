//! The records of one simulated answer: the browser's, an edge's, and those that its back end's trace would give.

use std::f64::consts::TAU;

use fastrand::Rng;
use firstink_core::Record;
use serde_json::{Value, json};

/// What all answers of one visit share.
pub struct Visit {
    pub number: usize,
    pub region: &'static str,
    pub variant: &'static str,
    pub release: &'static str,
    pub surface: &'static str,
    pub browser: &'static str,
    pub tenant: String,
    pub has_slow_retrieval: bool,
}

/// What the back end did for a request, in the order of time.
struct Trace {
    spans: Vec<Value>,
    /// The time at which the latest span ends.
    at_ms: f64,
}

pub fn answer(rng: &mut Rng, visit: &Visit, turn: usize, start_ms: f64) -> Vec<Record> {
    let is_deep = visit.surface == "chat" && rng.f64() < 0.3;
    let is_cached = turn > 0 && rng.f64() < 0.8;
    let input_tokens = log_normal(rng, 3_000.0, 0.6);
    let prefill_ms = if is_cached { 0.0 } else { input_tokens / 15.0 };
    let first_chunk_ms =
        log_normal(rng, if is_deep { 650.0 } else { 280.0 }, 0.3) + prefill_ms.round();
    let stream_ms = log_normal(rng, 4_000.0, 0.4);

    let mut trace = before_the_call(rng, visit);
    let call_start_ms = trace.at_ms;
    let call_id = trace.spans.len();
    let text_ms = trace.at_ms + first_chunk_ms + log_normal(rng, 60.0, 0.4);
    let call_span = trace.add("call", "chat", first_chunk_ms + stream_ms);
    call_span["first_chunk_ms"] = first_chunk_ms.into();
    trace.spans.push(json!({
        "id": "root", "parent": "page", "kind": "server", "name": "POST /api/chat",
        "start_ms": 0, "end_ms": trace.at_ms,
    }));

    let trace_id = format!("{:032x}", rng.u128(..));
    let is_skeleton = visit.variant == "skeleton";
    let lead_ms = log_normal(rng, 25.0, 0.4);
    let mut page = json!({
        "id": format!("simulated-{}-{turn}", visit.number), "vantage": "browser", "time": start_ms,
        "trace_id": trace_id, "span_id": "page", "visit_id": visit.number.to_string(),
        "model": if is_deep { "simulated-deep" } else { "simulated-quick" }, "route": "/api/chat",
        "surface": visit.surface, "region": visit.region, "release": visit.release, "variant": visit.variant,
        "tenant": visit.tenant, "browser": visit.browser, "lead_ms": lead_ms,
        "first_feedback_ms": log_normal(rng, if is_skeleton { 20.0 } else { 140.0 }, 0.3),
    });
    let patience_ms = log_normal(rng, if is_skeleton { 6_500.0 } else { 3_800.0 }, 0.75);
    let ending = if rng.f64() < 0.006 {
        json!({"outcome": "error", "status": 529, "error_type": "overloaded_error", "total_ms": text_ms})
    } else if patience_ms < lead_ms + text_ms {
        json!({"outcome": "aborted", "total_ms": patience_ms})
    } else {
        let cached_tokens = if is_cached {
            (input_tokens * 0.9).round()
        } else {
            0.0
        };
        page["input_tokens"] = input_tokens.into();
        page["cached_tokens"] = cached_tokens.into();
        page["shift_px"] = is_skeleton.then(|| log_normal(rng, 2.0, 0.5)).into();
        completed(rng, lead_ms, text_ms, stream_ms)
    };
    let mut page = record(&page);
    page.merge(&record(&ending));
    let spans = json!({
        "id": format!("spans-{trace_id}"), "vantage": "server", "hop": "span", "trace_id": trace_id,
        "time": start_ms, "spans": trace.spans,
    });
    let edge = json!({
        "id": format!("edge-{trace_id}"), "vantage": "edge", "hop": "front", "trace_id": trace_id, "time": start_ms,
        "first_token_ms": text_ms - log_normal(rng, 30.0, 0.3), "total_ms": text_ms + stream_ms - 30.0,
    });
    let call = json!({
        "id": format!("{trace_id}-{call_id}"), "vantage": "server", "hop": "chat-api", "trace_id": trace_id,
        "time": start_ms + call_start_ms, "first_chunk_ms": first_chunk_ms, "total_ms": first_chunk_ms + stream_ms,
    });
    let mut records = vec![page, record(&spans)];
    if ending["outcome"] == "completed" {
        records.push(record(&call));
        // One region has no timing proxy yet.
        if visit.region != "ap-south" {
            records.push(record(&edge));
        }
    }
    records
}

/// Simulates what comes before the model's call: retrieval, and now and then a tool or a call that fails.
fn before_the_call(rng: &mut Rng, visit: &Visit) -> Trace {
    let mut trace = Trace {
        spans: Vec::new(),
        at_ms: log_normal(rng, 20.0, 0.3),
    };
    let is_slow = visit.has_slow_retrieval && visit.surface == "chat";
    let retrieval_ms = log_normal(rng, if is_slow { 3_000.0 } else { 180.0 }, 0.25);
    trace.add("client", "retrieve", retrieval_ms);
    if rng.f64() < 0.03 {
        let failed_call = trace.add("call", "chat", log_normal(rng, 120.0, 0.3));
        failed_call["failed"] = true.into();
        trace.at_ms += 500.0;
    }
    if visit.surface == "chat" && rng.f64() < 0.1 {
        trace.add("call", "chat", log_normal(rng, 300.0, 0.3));
        trace.add("tool", "web_search", log_normal(rng, 450.0, 0.4));
    }
    trace
}

impl Trace {
    /// Appends a span that starts where the latest one ends, and returns it.
    fn add(&mut self, kind: &str, name: &str, duration_ms: f64) -> &mut Value {
        let start_ms = self.at_ms;
        self.at_ms += duration_ms;
        let id = self.spans.len().to_string();
        self.spans.push_mut(
            json!({"id": id, "parent": "root", "kind": kind, "name": name, "start_ms": start_ms, "end_ms": self.at_ms}),
        )
    }
}

/// The marks of an answer that was read to its end.
fn completed(rng: &mut Rng, lead_ms: f64, text_ms: f64, stream_ms: f64) -> Value {
    let paint_ms = text_ms + log_normal(rng, 18.0, 0.4);
    let gap_ms = log_normal(rng, 150.0, 0.8).min(stream_ms / 2.0);
    let half_ms = (stream_ms - gap_ms) / 2.0;
    json!({
        "outcome": "completed", "status": 200, "first_token_ms": text_ms, "first_content_ms": text_ms,
        "first_paint_ms": paint_ms, "wait_ms": lead_ms + paint_ms, "total_ms": text_ms + stream_ms,
        "last_token_ms": text_ms + stream_ms, "last_paint_ms": paint_ms + stream_ms,
        "gap_max_ms": gap_ms, "paint_starved_ms": (gap_ms - 300.0).max(0.0), "content_chars": 800, "chunks": 80,
        "tokens_per_s": (200_000.0 / stream_ms).round(),
        "rhythm": [[text_ms, 0, 400, 40, half_ms], [gap_ms, 0, 400, 40, half_ms]],
    })
}

/// Draws a whole number from a log-normal distribution.
fn log_normal(rng: &mut Rng, median: f64, spread: f64) -> f64 {
    // The Box-Muller transform makes a normal value from two uniform ones.
    let normal = (-2.0 * (1.0 - rng.f64()).ln()).sqrt() * (TAU * rng.f64()).cos();
    (median * (spread * normal).exp()).ceil()
}

fn record(json: &Value) -> Record {
    Record::from_json(json).expect("a simulated record is valid")
}
