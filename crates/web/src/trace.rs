//! Ties a request to the back end's trace.

use firstink_core::{Field, Record, Traceparent, traceparent_in_server_timing};
use wasm_bindgen::prelude::*;

use crate::exchange::Exchange;

#[wasm_bindgen(module = "/js/facts.js")]
extern "C" {
    #[wasm_bindgen(js_name = sentTraceparent)]
    fn sent_traceparent(exchange: &Exchange) -> String;
}

/// What the engine knows of a request that the loader has made a `traceparent` for.
pub struct RequestInfo {
    /// True if the request's route has given an answer before.
    pub is_model_route: bool,
    /// True if the request's turn makes a record.
    pub is_sampled: bool,
}

/// Removes the `traceparent` header from a request that is not a model's, and clears the header's
/// `sampled` flag in a turn that is not sampled.
pub fn correct_header(exchange: &Exchange, mut header: String, request: RequestInfo) {
    if !exchange.sent_headers().is_undefined() {
        return;
    }
    if exchange.is_traced() == Some(false) && !request.is_model_route {
        header.clear();
    } else if !request.is_sampled {
        // The header's last digit is its `sampled` flag.
        header.pop();
        header.push('0');
    }
    exchange.set_traceparent(&header);
}

/// Adds the trace's id. For a trace that is sampled, it also adds where in it the turn's own span belongs.
pub fn add_trace(exchange: &Exchange, server_timing: &str, record: &mut Record) {
    let sent = sent_traceparent(exchange);
    let in_header = exchange.header("traceresponse");
    let in_timing = traceparent_in_server_timing(server_timing);
    let request = Traceparent::parse(&sent);
    let response = Traceparent::parse(&in_header).or(Traceparent::parse(&in_timing));
    // A back end that does not trust a page's header begins a trace of its own.
    let is_continued = |ours: &Traceparent| response.is_none_or(|it| it.trace_id == ours.trace_id);
    let request = request.filter(is_continued);
    let Some(trace) = request.or(response) else {
        return;
    };
    record.set_text(Field::TraceId, trace.trace_id);
    if response.unwrap_or(trace).is_sampled {
        let is_ours = request.is_some() && exchange.traceparent().is_some_and(|it| it == sent);
        let field = if is_ours {
            Field::SpanId
        } else {
            Field::ParentSpanId
        };
        record.set_text(field, trace.span_id);
    }
}
