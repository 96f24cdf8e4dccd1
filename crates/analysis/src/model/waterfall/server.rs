//! The model server's part of a wait.

use firstink_core::{Field, Record, Span, tenths};

use super::critical_path::{PathEnd, critical_path};
use super::segments::{Segments, UNEXPLAINED};
use super::stages::{STAGES, is_stage};
use super::tree::{Node, Tree, span_id_of, spans_of};
use crate::model::point::{first_token_ms, is_from_server};
use crate::model::request::Request;

/// The innermost server's record that has a first token.
pub fn first_token_record(request: &Request) -> Option<&Record> {
    request
        .records()
        .iter()
        .rev()
        .find(|record| is_from_server(record) && first_token_ms(record).is_some())
}

/// The server's time to first token, by its own account.
pub fn first_token_of(request: &Request) -> Option<f64> {
    let in_own_record = first_token_record(request).and_then(first_token_ms);
    in_own_record
        .or(request.innermost(Field::ServerFirstTokenMs))
        .map(tenths)
}

/// Whether the server has said anything of its stages.
pub fn has_stages(request: &Request) -> bool {
    STAGES
        .iter()
        .any(|stage| request.innermost(stage.field).is_some())
}

pub struct Stages {
    pub segments: Segments,
    /// By how much the stages exceed the time that holds them.
    pub excess_ms: f64,
}

/// Splits `whole_ms` into the server's stages. Without `whole_ms`, it returns the stages that are
/// known.
pub fn split(
    request: &Request,
    tree: &Tree,
    server_ms: Option<f64>,
    whole_ms: Option<f64>,
) -> Stages {
    let spans = spans_within(request, tree);
    let end_ms = server_ms.or(whole_ms).unwrap_or(f64::INFINITY);
    let end = match server_ms {
        Some(_) => PathEnd::FirstToken,
        None => PathEnd::Other,
    };
    let on_path = critical_path(&spans, end_ms, end);
    let mut segments = Segments::default();
    for segment in &on_path.0 {
        segments.add_if_any(&segment.name, segment.ms);
    }
    for stage in STAGES {
        let has_span = on_path.0.iter().any(|segment| segment.name == stage.name);
        if !has_span && let Some(ms) = request.innermost(stage.field) {
            segments.add_if_any(stage.name, ms);
        }
    }
    let known_ms = segments.total_ms();
    let whole_ms = whole_ms.unwrap_or(known_ms);
    segments.shrink_to(whole_ms);
    // A server that reports no prefill has not broken its time down, so the rest goes to `server`.
    // If it does report one, the rest is unexplained.
    let is_lumped =
        server_ms.is_some() && spans.is_empty() && request.innermost(Field::PrefillMs).is_none();
    let rest = if is_lumped { "server" } else { UNEXPLAINED };
    segments.add_if_any(rest, whole_ms - known_ms);
    Stages {
        segments,
        excess_ms: known_ms - whole_ms,
    }
}

/// What a back end's own record says that it did before the model call, in a wait of `whole_ms`.
pub fn work_before(request: &Request, whole_ms: f64) -> Segments {
    let mut segments = Segments::default();
    let Some(call) = call(request) else {
        return segments;
    };
    for record in request.records() {
        if !std::ptr::eq(call, record) {
            let end_ms = first_token_ms(record).unwrap_or(whole_ms);
            segments.extend(critical_path(spans_of(record), end_ms, PathEnd::Other));
        }
    }
    segments.0.retain(|segment| segment.ms > 0.0);
    segments
}

/// The record of the model call that lies furthest in.
fn call(request: &Request) -> Option<&Record> {
    request
        .records()
        .last()
        .filter(|record| is_from_server(record))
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
