//! Finds, among a server's overlapping spans, those that the first token waited for.

use firstink_core::{Span, tenths};

use super::segments::Segments;
use super::stages::{DECODE, KV_READY, stage_of_span};
use crate::stats::sorting::Sorting;

/// Where the time that is split ends.
#[derive(Clone, Copy, PartialEq)]
pub enum PathEnd {
    /// It ends at the server's first token, so any decoding until then was for that token.
    FirstToken,
    /// It ends at another moment, so the span [`DECODE`] says nothing about the first token.
    Other,
}

/// Where several spans run at once, the time goes to the one with the highest priority.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Priority {
    OtherWork,
    KvTransfer,
    Stage,
}

struct RankedSpan<'a> {
    span: &'a Span,
    priority: Priority,
    segment: String,
}

impl<'a> RankedSpan<'a> {
    fn of(span: &'a Span) -> Self {
        let (priority, segment) = match stage_of_span(&span.name) {
            Some(KV_READY) => (Priority::KvTransfer, KV_READY.to_owned()),
            Some(stage) => (Priority::Stage, stage.to_owned()),
            None => (Priority::OtherWork, format!("span:{}", span.name)),
        };
        Self {
            span,
            priority,
            segment,
        }
    }
}

/// Splits the time up to `end_ms` among the spans. A segment whose spans are all hidden by others gets 0.
pub fn critical_path(spans: &[Span], end_ms: f64, end: PathEnd) -> Segments {
    let mut spans: Vec<_> = spans.iter().filter(|span| span.start_ms < end_ms).collect();
    if end != PathEnd::FirstToken {
        spans.retain(|span| !is_decode(span));
    }
    spans.order_by(|a, b| a.start_ms.total_cmp(&b.start_ms).then(a.name.cmp(&b.name)));
    let slowest = slowest_branches(&spans, end_ms);
    spans.retain(|span| match span.branch.as_deref() {
        Some(branch) => slowest.contains(&branch),
        None => true,
    });

    let mut times: Vec<_> = spans
        .iter()
        .flat_map(|span| [span.start_ms, span.end_ms])
        .map(|ms| ms.clamp(0.0, end_ms))
        .collect();
    times.order_by(f64::total_cmp);

    let ranked: Vec<_> = spans.into_iter().map(RankedSpan::of).collect();
    let mut segments = Segments::default();
    for span in &ranked {
        segments.add(&span.segment, 0.0);
    }
    for &[from_ms, to_ms] in times.array_windows() {
        let running = ranked
            .iter()
            .filter(|it| it.span.start_ms <= from_ms && to_ms <= it.span.end_ms);
        // Of two spans with equal priority, the token waits for the one that ends later.
        let awaited = running.max_by(|a, b| {
            let by_end = a.span.end_ms.total_cmp(&b.span.end_ms);
            a.priority.cmp(&b.priority).then(by_end)
        });
        if let Some(awaited) = awaited {
            segments.add(&awaited.segment, tenths(to_ms) - tenths(from_ms));
        }
    }
    segments
}

fn is_decode(span: &Span) -> bool {
    span.name.eq_ignore_ascii_case(DECODE)
}

/// The spans that have the same `branch`.
struct Branch<'a> {
    name: &'a str,
    spans: Vec<&'a Span>,
    start_ms: f64,
    end_ms: f64,
}

impl<'a> Branch<'a> {
    fn of(name: &'a str, all_spans: &[&'a Span], latest_ms: f64) -> Self {
        let mut spans = all_spans.to_vec();
        spans.retain(|span| span.branch.as_deref() == Some(name));
        // Decoding runs on past the first token in every branch, so it cannot tell them apart.
        let only_decodes = spans.iter().all(|span| is_decode(span));
        let mut start_ms = f64::MAX;
        let mut end_ms = f64::MIN;
        for span in spans.iter().filter(|span| only_decodes || !is_decode(span)) {
            start_ms = start_ms.min(span.start_ms);
            end_ms = end_ms.max(span.end_ms.min(latest_ms));
        }
        Self {
            name,
            spans,
            start_ms,
            end_ms,
        }
    }

    fn does_same_work_as(&self, other: &Self) -> bool {
        let is_in_other = |name: &str| other.spans.iter().any(|span| span.name == name);
        self.spans.iter().any(|span| is_in_other(&span.name))
    }
}

/// Returns the branch that ends last, then any that began before it and did other work, and so on.
fn slowest_branches<'a>(spans: &[&'a Span], end_ms: f64) -> Vec<&'a str> {
    let mut names: Vec<_> = spans
        .iter()
        .filter_map(|span| span.branch.as_deref())
        .collect();
    names.order_by(Ord::cmp);
    names.dedup();
    let mut branches: Vec<_> = names
        .into_iter()
        .map(|name| Branch::of(name, spans, end_ms))
        .collect();
    branches.order_by(|a, b| {
        let by_start = a.start_ms.total_cmp(&b.start_ms);
        b.end_ms.total_cmp(&a.end_ms).then(by_start)
    });

    let mut kept = Vec::new();
    let mut earliest_start_ms = f64::MAX;
    for branch in branches {
        let repeats_work = kept.iter().any(|other| branch.does_same_work_as(other));
        if branch.start_ms < earliest_start_ms && !repeats_work {
            earliest_start_ms = branch.start_ms;
            kept.push(branch);
        }
    }
    kept.into_iter().map(|branch| branch.name).collect()
}
