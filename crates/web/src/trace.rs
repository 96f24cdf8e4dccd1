//! Ties a request to the back end's trace.

use firstink_core::{Field, Record, Traceparent, traceparent_in_server_timing};

use crate::exchange::Exchange;
use crate::facts::sent_traceparent;

/// What the engine knows of a request that the loader has made a `traceparent` for.
pub struct Standing {
    /// Its route has given an answer before.
    pub is_model_route: bool,
    /// Its turn makes a record.
    pub is_sampled: bool,
}

/// Takes the header off a request that is no model's, and clears its flag in a turn that is not sampled.
pub fn correct_header(exchange: &Exchange, mut header: String, standing: Standing) {
    if !exchange.sent_headers().is_undefined() {
        return;
    }
    if exchange.is_traced() == Some(false) && !standing.is_model_route {
        header.clear();
    } else if !standing.is_sampled {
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
