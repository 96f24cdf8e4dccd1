//! The model server's part of a wait.

use firstink_core::{Field, Record, Span, Value};

use super::critical_path::{STAGES, critical_path};
use super::{Segments, UNEXPLAINED};
use crate::Request;
use crate::point::{depth, first_token_ms};

/// The innermost server's record that has a first token.
pub fn account(request: &Request) -> Option<&Record> {
    request
        .records()
        .iter()
        .rev()
        .find(|record| depth(record) >= 2 && first_token_ms(record).is_some())
}

/// Splits `whole_ms`, or without that as much as is known. Also says by how much the stages exceed it.
pub fn split(request: &Request, server_ms: Option<f64>, whole_ms: Option<f64>) -> (Segments, f64) {
    let spans = spans_within(request);
    let end_ms = server_ms.or(whole_ms).unwrap_or(f64::INFINITY);
    let on_path = critical_path(&spans, end_ms, server_ms.is_some());
    let mut segments = Segments::default();
    on_path
        .0
        .iter()
        .for_each(|segment| segments.add_if_any(&segment.name, segment.ms));
    for (name, field, _) in STAGES {
        if let Some(ms) = request
            .innermost(*field)
            .filter(|_| on_path.0.iter().all(|segment| segment.name != *name))
        {
            segments.add_if_any(name, ms);
        }
    }
    let known_ms = segments.total_ms();
    let whole_ms = whole_ms.unwrap_or(known_ms);
    segments.shrink_to(whole_ms);
    // Without its prefill, a server has not broken its time down. With it, what is left is a hole.
    let is_lumped =
        server_ms.is_some() && spans.is_empty() && request.innermost(Field::PrefillMs).is_none();
    segments.add_if_any(
        if is_lumped { "server" } else { UNEXPLAINED },
        whole_ms - known_ms,
    );
    (segments, known_ms - whole_ms)
}

/// What the back end did before the model call, by how much each adds to a wait of `whole_ms`.
pub fn work_before(request: &Request, whole_ms: f64) -> Segments {
    let call_ms = call(request).and_then(|call| call.number(Field::Time));
    // A trace can hold much that was over before this request began.
    let single = call_ms
        .into_iter()
        .flat_map(|call_ms| side_spans(request, call_ms - whole_ms));
    let mut segments = critical_path(&single.collect::<Vec<_>>(), whole_ms, false);
    let outer = request
        .records()
        .iter()
        .filter(|record| call(request).is_some_and(|call| !std::ptr::eq(call, *record)));
    for record in outer {
        let own = critical_path(
            spans(record),
            first_token_ms(record).unwrap_or(whole_ms),
            false,
        );
        own.0
            .iter()
            .for_each(|segment| segments.add(&segment.name, segment.ms));
    }
    segments.0.retain(|segment| segment.ms > 0.0);
    segments
}

/// The record of the model call that lies furthest in.
fn call(request: &Request) -> Option<&Record> {
    request.records().last().filter(|record| depth(record) >= 2)
}

fn spans_within(request: &Request) -> Vec<Span> {
    let own = call(request).map(spans).unwrap_or_default();
    let call_ms = call(request).and_then(|call| call.number(Field::Time));
    let single = call_ms
        .into_iter()
        .flat_map(|call_ms| side_spans(request, call_ms))
        .filter(|span| span.start_ms >= 0.0);
    own.iter().cloned().chain(single).collect()
}

/// With their times counted from `zero_ms`, a Unix time.
fn side_spans(request: &Request, zero_ms: f64) -> impl Iterator<Item = Span> {
    request.side_spans.iter().flat_map(move |record| {
        let from_ms = record.number(Field::Time).unwrap_or(0.0) - zero_ms;
        spans(record).iter().map(move |span| Span {
            start_ms: from_ms + span.start_ms,
            end_ms: from_ms + span.end_ms,
            ..span.clone()
        })
    })
}

fn spans(record: &Record) -> &[Span] {
    match record.get(Field::Spans) {
        Some(Value::Spans(spans)) => spans,
        _ => &[],
    }
}
