//! Which of a request's records lie before its back end, and which between that and the model.

use firstink_core::{Field, Record, SpanKind};

use super::back_end::BackEnd;
use super::call::Call;
use super::server;
use crate::model::point::{Depth, first_token_ms, is_from_server};

/// An edge before the back end may see a response end this much earlier than the span says.
const END_SLACK_MS: f64 = 20.0;

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Outer,
    Inner,
}

/// The records on either side of the back end, each from the outermost inwards.
pub struct Sides<'a> {
    pub outer: Vec<&'a Record>,
    /// The edges that have seen the first token of the answer's call.
    pub inner: Vec<&'a Record>,
    /// The model server's time to first token.
    pub server_ms: Option<f64>,
}

impl<'a> Sides<'a> {
    /// `call` is the model call that gave the answer.
    pub fn of(back_end: &BackEnd<'a>, call: Option<&Call>) -> Self {
        let request = back_end.request;
        let mut sides = Self {
            outer: Vec::new(),
            inner: Vec::new(),
            server_ms: server::first_token_of(request),
        };
        for record in request.records().iter().filter(|it| !is_from_server(it)) {
            let side = side_by_ids(back_end, record)
                .unwrap_or_else(|| side_by_duration(back_end, record, call));
            if side == Side::Outer {
                sides.outer.push(record);
            } else if first_token_ms(record).is_some() {
                sides.inner.push(record);
            }
        }
        if call.is_some_and(|call| has_joined_another(back_end, call)) {
            sides.inner.clear();
            sides.server_ms = None;
        }
        sides
    }
}

/// An edge before the back end has the server span's parent. One behind it has a parent in the trace.
fn side_by_ids(back_end: &BackEnd, record: &Record) -> Option<Side> {
    if Depth::of(record) == Depth::Client {
        return Some(Side::Outer);
    }
    let nodes = &back_end.tree.nodes;
    let parent = Some(record.text(Field::ParentSpanId)?);
    let is_root_a_sibling = |root: usize| nodes[root].span.parent.as_deref() == parent;
    if back_end.root.is_some_and(is_root_a_sibling) {
        return Some(Side::Outer);
    }
    let has_parent_in_trace = nodes.iter().any(|node| node.span.id.as_deref() == parent);
    has_parent_in_trace.then_some(Side::Inner)
}

/// An edge has taken either as long as the whole request, or as long as the model call.
fn side_by_duration(back_end: &BackEnd, edge: &Record, call: Option<&Call>) -> Side {
    let request_ms = match back_end.handling {
        Some(handling) => Some(handling.end_ms - handling.start_ms),
        None => back_end.request.records()[0].number(Field::TotalMs),
    };
    let Some((edge_ms, request_ms)) = edge.number(Field::TotalMs).zip(request_ms) else {
        return Side::Outer;
    };
    let is_like_request = match call {
        Some(call) => {
            let call_ms = call.end_ms - call.last_attempt_ms;
            (edge_ms - request_ms).abs() <= (edge_ms - call_ms).abs()
        }
        None => edge_ms >= request_ms - END_SLACK_MS,
    };
    if is_like_request {
        Side::Outer
    } else {
        Side::Inner
    }
}

/// Whether the request has joined the records of another call than this one. An app that passes
/// chunks through gives the browser the id of its first call, and the records further in then
/// belong to that call.
fn has_joined_another(back_end: &BackEnd, call: &Call) -> bool {
    let tree = back_end.tree;
    let own: Vec<_> = call.node.iter().flat_map(|&it| tree.lineage(it)).collect();
    tree.indexes()
        .filter(|index| !own.contains(index))
        .map(|index| &tree.nodes[index])
        .any(|node| node.is(SpanKind::Call) && node.has_joined(back_end.request))
}
