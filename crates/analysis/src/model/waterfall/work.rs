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

/// Where several spans run at once, the answer waits for the one with the highest rank.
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
        let mut candidates = Vec::new();
        for &index in part {
            let node = &tree.nodes[index];
            let ranked_segment = if wrappers.contains(&index) {
                Some((Rank::Wrapper, wrapper_segment(node)))
            } else if was_awaited(node) {
                let lineage = tree.lineage(index).take_while(|it| !wrappers.contains(it));
                work_segment(&lineage.map(|it| &tree.nodes[it]).collect::<Vec<_>>())
            } else {
                None
            };
            if let Some((rank, segment)) = ranked_segment {
                candidates.push(Candidate {
                    index,
                    node,
                    rank,
                    segment,
                });
            }
        }
        Self {
            candidates,
            pauses: retry_pauses(tree, part),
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
        for &[start_ms, end_ms] in times.array_windows() {
            if let Some(segment) = self.segment_at(start_ms.midpoint(end_ms)) {
                all.add_if_any(segment, end_ms - start_ms);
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
        let outermost = awaited(running.iter().copied());
        let downwards = std::iter::successors(outermost, |parent| {
            let is_child = |it: &&Candidate| it.node.parent == Some(parent.index);
            awaited(running.iter().copied().filter(is_child))
        });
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

/// The time from the end of each failed call to the start of the next call.
fn retry_pauses(tree: &Tree, part: &[usize]) -> Vec<(f64, f64)> {
    let nodes = part.iter().map(|&index| &tree.nodes[index]);
    let calls: Vec<_> = nodes.filter(|node| node.is(SpanKind::Call)).collect();
    let mut pauses = Vec::new();
    for failed in calls.iter().filter(|call| call.span.failed) {
        let next_start_ms = calls
            .iter()
            .map(|call| call.start_ms)
            .filter(|&ms| ms > failed.start_ms && ms >= failed.end_ms - OVERLAP_MS)
            .reduce(f64::min);
        if let Some(next_start_ms) = next_start_ms {
            pauses.push((failed.end_ms, next_start_ms));
        }
    }
    pauses
}

/// Of spans that run side by side, the answer waits for the one with the highest rank. Of equal
/// ranks, it waits for the span that ends last.
fn awaited<'c, 'a>(running: impl Iterator<Item = &'c Candidate<'a>>) -> Option<&'c Candidate<'a>> {
    running.max_by(|a, b| {
        let by_end = a.node.end_ms.total_cmp(&b.node.end_ms);
        a.rank.cmp(&b.rank).then(by_end)
    })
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
