//! Says for each moment which of a back end's spans the answer was waiting for.

use firstink_core::SpanKind;

use super::call::Call;
use super::segments::Segments;
use super::tree::{Node, Tree};
use crate::stats::sorting::Sorting;

pub const BACKEND: &str = "backend";
pub const RETRY: &str = "retry";
pub const PROVIDER: &str = "provider";
pub const TRANSIT: &str = "transit";

/// A span may end this long after the work that waited for it has begun.
const OVERLAP_MS: f64 = 20.0;

/// A shorter span is not worth a segment.
const MIN_SPAN_MS: f64 = 5.0;

/// Where several spans run at once, the greatest of these is waited for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    /// It holds the answer's call, and so is waited for only when nothing else is.
    Wrapper,
    Work,
    Call,
    /// The AI SDK runs a tool within the span of the call that asked for it.
    Tool,
}

struct Candidate<'a> {
    index: usize,
    node: &'a Node<'a>,
    rank: Rank,
    segment: String,
}

pub struct Work<'a> {
    candidates: Vec<Candidate<'a>>,
    /// From the end of each failed call to the start of the next.
    pauses: Vec<(f64, f64)>,
    /// Without a server span, time that no span covers is not known to be the back end's.
    has_root: bool,
}

impl<'a> Work<'a> {
    /// `part` holds the request's spans.
    pub fn new(tree: &'a Tree, part: &[usize], root: Option<usize>, call: Option<&Call>) -> Self {
        let above_call = call.and_then(|call| call.node).into_iter();
        let wrappers: Vec<_> = above_call
            .chain(root)
            .flat_map(|it| tree.lineage(it))
            .collect();
        // Work that goes on beside the answer's call was not waited for.
        let was_awaited = |node: &Node| {
            call.is_none_or(|call| {
                node.end_ms <= call.start_ms + OVERLAP_MS
                    || node.start_ms >= call.end_ms - OVERLAP_MS
            })
        };
        let candidate = |&index: &usize| {
            let node = &tree.nodes[index];
            let (rank, segment) = if wrappers.contains(&index) {
                (Rank::Wrapper, wrapper_segment(node))
            } else if was_awaited(node) {
                let lineage = tree.lineage(index).take_while(|it| !wrappers.contains(it));
                work_segment(&lineage.map(|it| &tree.nodes[it]).collect::<Vec<_>>())?
            } else {
                return None;
            };
            Some(Candidate {
                index,
                node,
                rank,
                segment,
            })
        };
        let calls = part
            .iter()
            .map(|&index| &tree.nodes[index])
            .filter(|it| it.is(SpanKind::Call));
        let pause_after = |failed: &Node| {
            let starts = calls.clone().map(|call| call.start_ms);
            let later =
                starts.filter(|&ms| ms > failed.start_ms && ms >= failed.end_ms - OVERLAP_MS);
            Some((failed.end_ms, later.reduce(f64::min)?))
        };
        Self {
            candidates: part.iter().filter_map(candidate).collect(),
            pauses: calls
                .clone()
                .filter(|it| it.span.failed)
                .filter_map(pause_after)
                .collect(),
            has_root: root.is_some(),
        }
    }

    /// Splits the time between two moments, in Unix ms.
    pub fn split(&self, from_ms: f64, to_ms: f64) -> Segments {
        let ends = self
            .candidates
            .iter()
            .flat_map(|it| [it.node.start_ms, it.node.end_ms]);
        let mut times: Vec<_> = ends.filter(|&ms| from_ms < ms && ms < to_ms).collect();
        times.extend([from_ms, to_ms.max(from_ms)]);
        times.order_by(f64::total_cmp);
        let mut all = Segments::default();
        for pair in times.windows(2) {
            if let Some(segment) = self.segment_at(pair[0].midpoint(pair[1])) {
                all.add_if_any(segment, pair[1] - pair[0]);
            }
        }
        let mut segments = Segments::default();
        for segment in all.0 {
            let is_tiny = segment.name.starts_with("span:") && segment.ms < MIN_SPAN_MS;
            segments.add(if is_tiny { BACKEND } else { &segment.name }, segment.ms);
        }
        segments
    }

    fn segment_at(&self, ms: f64) -> Option<&str> {
        let is_running = |it: &&Candidate| it.node.start_ms <= ms && ms < it.node.end_ms;
        let running: Vec<_> = self.candidates.iter().filter(is_running).collect();
        // Of two that run side by side, the one that ends later is waited for.
        let order = |a: &&&Candidate, b: &&&Candidate| {
            a.rank
                .cmp(&b.rank)
                .then(a.node.end_ms.total_cmp(&b.node.end_ms))
        };
        let awaited_child = |parent: &&&Candidate| {
            running
                .iter()
                .filter(|it| it.node.parent == Some(parent.index))
                .max_by(order)
        };
        let downwards = std::iter::successors(running.iter().max_by(order), awaited_child);
        let innermost = downwards.take(running.len()).last();
        let is_in_pause = self.pauses.iter().any(|&(from, to)| from <= ms && ms < to);
        match innermost {
            Some(candidate) if candidate.rank > Rank::Wrapper => Some(&candidate.segment),
            _ if is_in_pause => Some(RETRY),
            Some(wrapper) => Some(&wrapper.segment),
            None => self.has_root.then_some(BACKEND),
        }
    }
}

fn wrapper_segment(node: &Node) -> String {
    match node.span.kind {
        Some(SpanKind::Server) => BACKEND.into(),
        // It leads to another service of the back end, or to a gateway.
        Some(SpanKind::Client | SpanKind::Call) => TRANSIT.into(),
        _ => format!("span:{}", node.span.name),
    }
}

/// `lineage` goes from a span up to the last one below the wrappers.
fn work_segment(lineage: &[&Node]) -> Option<(Rank, String)> {
    let outermost = |kind| lineage.iter().rposition(|node| node.is(kind));
    if let Some(tool) = outermost(SpanKind::Tool) {
        return Some((Rank::Tool, format!("tool:{}", lineage[tool].span.name)));
    }
    if let Some(call) = outermost(SpanKind::Call) {
        let segment = if lineage[call].span.failed {
            RETRY
        } else {
            PROVIDER
        };
        return Some((Rank::Call, segment.into()));
    }
    // An HTTP request is named after its method, so the span that made it says more.
    let named = match outermost(SpanKind::Client) {
        Some(request) => lineage.get(request + 1).unwrap_or(&lineage[request]),
        None => lineage.first()?,
    };
    Some((Rank::Work, format!("span:{}", named.span.name)))
}
