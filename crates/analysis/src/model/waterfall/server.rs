//! The model server's part of a wait.

use firstink_core::{Field, Record, Span, tenths};

use super::critical_path::{STAGES, critical_path, is_stage};
use super::segments::{Segments, UNEXPLAINED};
use super::tree::{Node, Tree, span_id_of, spans_of};
use crate::model::point::{depth, first_token_ms};
use crate::model::request::Request;

/// The innermost server's record that has a first token.
pub fn account(request: &Request) -> Option<&Record> {
    request
        .records()
        .iter()
        .rev()
        .find(|record| depth(record) >= 2 && first_token_ms(record).is_some())
}

/// The server's time to first token, by its own account.
pub fn first_token_of(request: &Request) -> Option<f64> {
    let in_own_record = account(request).and_then(first_token_ms);
    in_own_record
        .or(request.innermost(Field::ServerFirstTokenMs))
        .map(tenths)
}

/// Whether the server has said anything of its stages.
pub fn has_stages(request: &Request) -> bool {
    STAGES
        .iter()
        .any(|(_, field, _)| request.innermost(*field).is_some())
}

pub struct Stages {
    pub segments: Segments,
    /// By how much the stages exceed the time that holds them.
    pub excess_ms: f64,
}

/// Splits `whole_ms`, or without that as much as is known.
pub fn split(
    request: &Request,
    tree: &Tree,
    server_ms: Option<f64>,
    whole_ms: Option<f64>,
) -> Stages {
    let spans = spans_within(request, tree);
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
    Stages {
        segments,
        excess_ms: known_ms - whole_ms,
    }
}

/// What a back end's own record says that it did before the model call, in a wait of `whole_ms`.
pub fn work_before(request: &Request, whole_ms: f64) -> Segments {
    let mut segments = Segments::default();
    let outer = request
        .records()
        .iter()
        .filter(|record| call(request).is_some_and(|call| !std::ptr::eq(call, *record)));
    for record in outer {
        let own = critical_path(
            spans_of(record),
            first_token_ms(record).unwrap_or(whole_ms),
            false,
        );
        segments.extend(own);
    }
    segments.0.retain(|segment| segment.ms > 0.0);
    segments
}

/// The record of the model call that lies furthest in.
fn call(request: &Request) -> Option<&Record> {
    request.records().last().filter(|record| depth(record) >= 2)
}

/// The server's own spans, with their times counted from the start of its request.
fn spans_within(request: &Request, tree: &Tree) -> Vec<Span> {
    let Some(call) = call(request) else {
        return Vec::new();
    };
    let mut spans = spans_of(call).to_vec();
    let Some(start_ms) = call.number(Field::Time) else {
        return spans;
    };
    let token_ms = first_token_ms(call).map_or(f64::MIN, |ms| start_ms + ms);
    let is_child =
        |node: &Node| node.span.parent.is_some() && node.span.parent.as_deref() == span_id_of(call);
    for (index, node) in tree.nodes.iter().enumerate() {
        let is_under_call = tree.lineage(index).any(|it| is_child(&tree.nodes[it]));
        // A span that outlasts the first token, such as a thread's, is the call itself once more.
        let is_its_work = node.span.id.is_none() || (is_under_call && node.end_ms <= token_ms);
        if node.start_ms >= start_ms && (is_its_work || is_stage(&node.span.name)) {
            spans.push(Span {
                start_ms: node.start_ms - start_ms,
                end_ms: node.end_ms - start_ms,
                ..node.span.clone()
            });
        }
    }
    spans
}
