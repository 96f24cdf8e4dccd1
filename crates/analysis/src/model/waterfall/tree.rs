//! One request's part of its trace, as a tree on one clock.

use std::collections::{HashMap, HashSet};

use firstink_core::{Field, Record, Span, SpanKind, Value};

use crate::model::request::Request;
use crate::stats::sorting::Sorting;

/// A longer chain of parents is a loop, or of no interest.
const MAX_DEPTH: usize = 64;

/// Two spans of one request start, and end, at most this far apart.
const SAME_MOMENT_MS: f64 = 50.0;

/// A span whose times are in Unix ms.
pub struct Node<'a> {
    pub span: &'a Span,
    pub start_ms: f64,
    pub end_ms: f64,
    pub parent: Option<usize>,
}

impl Node<'_> {
    pub fn is(&self, kind: SpanKind) -> bool {
        self.span.kind == Some(kind)
    }

    /// When a model call had its first chunk.
    pub fn first_chunk_ms(&self) -> Option<f64> {
        Some(self.start_ms + self.span.first_chunk_ms?)
    }

    /// Whether one of the request's records was made of this very span.
    pub fn has_joined(&self, request: &Request) -> bool {
        let id = self.span.id.as_deref();
        id.is_some()
            && request
                .records()
                .iter()
                .any(|record| span_id_of(record) == id)
    }
}

pub struct Tree<'a> {
    /// All spans of the trace, sorted by their start.
    pub nodes: Vec<Node<'a>>,
}

/// The id of the span that a model call's record was made from. Such a record's id is
/// `TRACE_ID-SPAN_ID`.
pub fn span_id_of(record: &Record) -> Option<&str> {
    let rest = record
        .text(Field::Id)?
        .strip_prefix(record.text(Field::TraceId)?)?;
    rest.strip_prefix('-')
}

pub fn spans_of(record: &Record) -> &[Span] {
    match record.get(Field::Spans) {
        Some(Value::Spans(spans)) => spans,
        _ => &[],
    }
}

impl<'a> Tree<'a> {
    pub fn of(request: &'a Request) -> Self {
        let mut nodes = Vec::new();
        for record in request.span_records() {
            let zero_ms = record.number(Field::Time).unwrap_or(0.0);
            nodes.extend(spans_of(record).iter().map(|span| Node {
                span,
                start_ms: zero_ms + span.start_ms,
                end_ms: zero_ms + span.end_ms,
                parent: None,
            }));
        }
        // An export that was sent again has the same spans, perhaps in other records.
        let mut ids = HashSet::new();
        nodes.retain(|node| node.span.id.as_deref().is_none_or(|id| ids.insert(id)));
        nodes.order_by(|a, b| {
            a.start_ms
                .total_cmp(&b.start_ms)
                .then(a.span.id.cmp(&b.span.id))
        });
        let numbered = nodes.iter().enumerate();
        let indexes: HashMap<_, _> = numbered
            .filter_map(|(index, node)| Some((node.span.id.as_deref()?, index)))
            .collect();
        for node in &mut nodes {
            node.parent = node
                .span
                .parent
                .as_deref()
                .and_then(|id| indexes.get(id))
                .copied();
        }
        let mut tree = Self { nodes };
        tree.nest_twins();
        tree.align_clocks();
        tree
    }

    /// The node itself, its parent, and so on.
    pub fn lineage(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(index), |&index| self.nodes[index].parent).take(MAX_DEPTH)
    }

    pub fn indexes(&self) -> std::ops::Range<usize> {
        0..self.nodes.len()
    }

    /// The server spans that lie within no other: one for each request that reached the back end.
    pub fn roots(&self) -> Vec<usize> {
        let is_server = |index: usize| self.nodes[index].is(SpanKind::Server);
        let is_root =
            |&index: &usize| is_server(index) && !self.lineage(index).skip(1).any(is_server);
        self.indexes().filter(is_root).collect()
    }

    /// The server span that has handled the request of `record`.
    pub fn root_for(&self, record: &Record) -> Option<usize> {
        let ids = [Field::SpanId, Field::ParentSpanId].map(|field| record.text(field));
        let is_named = |id: &Option<String>| id.is_some() && ids.contains(&id.as_deref());
        let is_linked = |&index: &usize| {
            let node = &self.nodes[index];
            node.is(SpanKind::Server) && (is_named(&node.span.id) || is_named(&node.span.parent))
        };
        if let Some(linked) = self.indexes().find(is_linked) {
            return Some(linked);
        }
        // A server span further in is a root too, for as long as the spans above it are on their way.
        let roots = self.roots();
        let first = *roots.first()?;
        let lies_within = |&other: &usize| self.nodes[other].end_ms <= self.nodes[first].end_ms;
        roots.iter().all(lies_within).then_some(first)
    }

    /// The spans under `root`, and those whose way up to it is not known.
    pub fn part_under(&self, root: Option<usize>) -> Vec<usize> {
        let Some(root) = root else {
            return self.indexes().collect();
        };
        let Node {
            start_ms, end_ms, ..
        } = self.nodes[root];
        let belongs = |&index: &usize| {
            let top = self.lineage(index).last().unwrap_or(index);
            let top = &self.nodes[top];
            let is_orphan = top.span.parent.is_some() || top.span.id.is_none();
            let is_within = top.start_ms >= start_ms && top.start_ms < end_ms;
            let is_other_request = top.is(SpanKind::Server);
            self.lineage(index).any(|it| it == root)
                || (is_orphan && is_within && !is_other_request)
        };
        self.indexes().filter(belongs).collect()
    }

    /// Two instrumentations may each make a server span of one request, as LiteLLM and FastAPI do.
    /// The later one becomes the child of the earlier.
    fn nest_twins(&mut self) {
        let servers: Vec<_> = self
            .indexes()
            .filter(|&it| self.nodes[it].is(SpanKind::Server))
            .collect();
        for &[first_index, second_index] in servers.array_windows() {
            let first = &self.nodes[first_index];
            let second = &self.nodes[second_index];
            let is_twin = first.span.parent.is_some()
                && first.span.parent == second.span.parent
                && second.start_ms - first.start_ms < SAME_MOMENT_MS
                && (first.end_ms - second.end_ms).abs() < SAME_MOMENT_MS;
            if is_twin {
                self.nodes[second_index].parent = Some(first_index);
            }
        }
    }

    /// A server span from another machine must lie within its parent, the request to that machine.
    /// If it does not, that machine's clock is off, so the span and all under it are centred in the
    /// parent.
    fn align_clocks(&mut self) {
        let shift_of = |node: &Node| {
            let parent = &self.nodes[node.parent?];
            let room_ms = (parent.end_ms - parent.start_ms) - (node.end_ms - node.start_ms);
            let fits =
                node.start_ms >= parent.start_ms && node.end_ms <= parent.end_ms + SAME_MOMENT_MS;
            // A span that takes longer than its parent has gone on after its response, so both
            // start together.
            let wanted_ms = parent.start_ms + room_ms.max(0.0) / 2.0;
            (node.is(SpanKind::Server) && !fits).then_some(wanted_ms - node.start_ms)
        };
        let own: Vec<_> = self.nodes.iter().map(shift_of).collect();
        let inherited = |index| self.lineage(index).filter_map(|it| own[it]).sum();
        let shifts: Vec<f64> = self.indexes().map(inherited).collect();
        for (node, shift_ms) in self.nodes.iter_mut().zip(shifts) {
            node.start_ms += shift_ms;
            node.end_ms += shift_ms;
        }
    }
}
