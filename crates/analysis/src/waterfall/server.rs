//! The model server's part of a wait.

use firstink_core::{Field, Record, Span, Value};

use super::critical_path::{STAGES, critical_path};
use super::{Segments, UNEXPLAINED};
use crate::Request;
use crate::point::{depth, first_token_ms};

/// From the innermost server that gives it, or else as a stream or a header passed it on.
pub fn own_account_ms(request: &Request) -> Option<f64> {
    let servers = request.records().iter().rev().filter(|record| depth(record) >= 2);
    servers.filter_map(first_token_ms).next().or(request.innermost(Field::ServerFirstTokenMs))
}

/// Splits `whole_ms`, or without that as much as is known. Also says by how much the stages exceed it.
pub fn split(request: &Request, server_ms: Option<f64>, whole_ms: Option<f64>) -> (Segments, f64) {
    let spans = spans_within(request);
    let end_ms = server_ms.or(whole_ms).unwrap_or(f64::INFINITY);
    let on_path = critical_path(&spans, end_ms, server_ms.is_some());
    let mut segments = Segments::default();
    on_path.0.iter().for_each(|segment| segments.add_if_any(&segment.name, segment.ms));
    for (name, field, _) in STAGES {
        if let Some(ms) = request.innermost(*field).filter(|_| on_path.0.iter().all(|segment| segment.name != *name)) {
            segments.add_if_any(name, ms);
        }
    }
    let known_ms = segments.total_ms();
    let logged_ms = request.records()[0].number(Field::TotalMs).filter(|_| segments.0.is_empty());
    let whole_ms = whole_ms.or(logged_ms).unwrap_or(known_ms);
    segments.shrink_to(whole_ms);
    // Without its prefill, a server has not broken its time down. With it, what is left is a hole.
    let is_lumped = server_ms.is_some() && spans.is_empty() && request.innermost(Field::PrefillMs).is_none();
    segments.add_if_any(if is_lumped { "server" } else { UNEXPLAINED }, whole_ms - known_ms);
    (segments, known_ms - whole_ms)
}

/// The single spans that began before the model call, by how much each adds to the wait.
pub fn work_before(request: &Request) -> Segments {
    let Some(call_ms) = call(request).and_then(|call| call.number(Field::Time)) else { return Segments::default() };
    let before: Vec<_> = side_spans(request, 0.0).filter(|span| span.start_ms < call_ms).collect();
    let mut segments = critical_path(&before, call_ms, false);
    segments.0.retain(|segment| segment.ms > 0.0);
    segments
}

/// The record of the model call that lies furthest in.
fn call(request: &Request) -> Option<&Record> {
    request.records().last().filter(|record| depth(record) >= 2)
}

fn spans_within(request: &Request) -> Vec<Span> {
    let own = request.records().iter().rev().map(spans).find(|spans| !spans.is_empty()).unwrap_or_default();
    let call_ms = call(request).and_then(|call| call.number(Field::Time));
    let single =
        call_ms.into_iter().flat_map(|call_ms| side_spans(request, call_ms)).filter(|span| span.start_ms >= 0.0);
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
