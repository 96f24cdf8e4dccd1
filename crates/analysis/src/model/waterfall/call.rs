//! The model call that gave a request's first text.

use std::cmp::Reverse;

use firstink_core::{Field, Outcome, Record, SpanKind};

use super::tree::{Node, Tree};
use crate::model::point::{Depth, first_token_ms};
use crate::model::request::Request;

/// The first text may seem to have left the back end this long before it did.
const SLACK_MS: f64 = 50.0;

/// A model call. Its times are in Unix ms, by the back end's clock.
pub struct Call {
    /// `None` where the back end has no span for it.
    pub node: Option<usize>,
    pub start_ms: f64,
    /// Later than the start if an SDK has retried within the call.
    pub last_attempt_ms: f64,
    pub first_chunk_ms: Option<f64>,
    pub end_ms: f64,
    pub has_failed: bool,
}

impl Call {
    /// `part` holds the request's spans. `sent_ms` is when the first text left the back end, if that is known.
    pub fn find(
        request: &Request,
        tree: &Tree,
        part: &[usize],
        sent_ms: Option<f64>,
    ) -> Option<Self> {
        let calls: Vec<_> = part
            .iter()
            .copied()
            .filter(|&it| tree.nodes[it].is(SpanKind::Call))
            .collect();
        // A gateway's span says more than its client's, which holds it.
        let holds_a_call = |outer| {
            let mut others = calls.iter().filter(|&&inner| inner != outer);
            others.any(|&inner| tree.lineage(inner).any(|it| it == outer))
        };
        let has_begun = |&index: &usize| sent_ms.is_none_or(|ms| tree.nodes[index].start_ms <= ms);
        let index = calls
            .iter()
            .copied()
            .filter(|&index| !holds_a_call(index))
            .filter(has_begun)
            .max_by_key(|&index| Likelihood::of(&tree.nodes[index], request, sent_ms))?;
        let node = &tree.nodes[index];
        let outwards = tree.lineage(index).map(|it| &tree.nodes[it]);
        let first_chunk_ms = outwards
            .filter_map(Node::first_chunk_ms)
            .find(|&ms| ms >= node.start_ms);
        Some(Self {
            node: Some(index),
            start_ms: node.start_ms,
            last_attempt_ms: last_attempt_ms(request, tree, index),
            first_chunk_ms,
            end_ms: node.end_ms,
            has_failed: node.span.failed,
        })
    }

    /// The call as an edge or a server saw it. Only its time of day places it among the spans.
    pub fn seen_by(record: &Record) -> Option<Self> {
        let start_ms = record.number(Field::Time)?;
        Some(Self {
            node: None,
            start_ms,
            last_attempt_ms: start_ms,
            first_chunk_ms: first_token_ms(record).map(|ms| start_ms + ms),
            end_ms: start_ms + record.number(Field::TotalMs).unwrap_or(f64::INFINITY),
            has_failed: record.outcome() == Some(Outcome::Error),
        })
    }

    pub fn moved_to(self, start_ms: f64) -> Self {
        let shift_ms = start_ms - self.start_ms;
        Self {
            start_ms,
            last_attempt_ms: self.last_attempt_ms + shift_ms,
            first_chunk_ms: self.first_chunk_ms.map(|ms| ms + shift_ms),
            end_ms: self.end_ms + shift_ms,
            ..self
        }
    }
}

/// How likely a call is to have given the answer. The first field that differs decides.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Likelihood {
    has_succeeded: bool,
    fit: Option<Fit>,
    has_joined: bool,
    end_ms: i64,
}

impl Likelihood {
    fn of(call: &Node, request: &Request, sent_ms: Option<f64>) -> Self {
        Self {
            has_succeeded: !call.span.failed,
            fit: sent_ms.map(|ms| Fit::of(call, ms)),
            has_joined: call.has_joined(request),
            end_ms: call.end_ms as i64,
        }
    }
}

/// How well a call fits the moment at which the first text left the back end, from the worst fit to
/// the best.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    /// It had ended, as the call of an answer that is not streamed has. The last one fits best.
    Ended { end_ms: i64 },
    /// It was running.
    Running { end_ms: i64 },
    /// It was running, and had its first chunk about then. The nearest one fits best.
    Streaming { distance_ms: Reverse<i64> },
}

impl Fit {
    fn of(call: &Node, sent_ms: f64) -> Self {
        let end_ms = call.end_ms as i64;
        if call.end_ms + SLACK_MS < sent_ms {
            return Self::Ended { end_ms };
        }
        match call.first_chunk_ms() {
            Some(chunk_ms) => Self::Streaming {
                distance_ms: Reverse((sent_ms - chunk_ms).abs() as i64),
            },
            None => Self::Running { end_ms },
        }
    }
}

/// When the call's last attempt began. The `openai` client retries within one span, which shows
/// only in the call's HTTP requests, or at an edge.
fn last_attempt_ms(request: &Request, tree: &Tree, call: usize) -> f64 {
    let Node {
        start_ms, end_ms, ..
    } = tree.nodes[call];
    let is_attempt = |node: &&Node| node.parent == Some(call) && node.is(SpanKind::Client);
    let attempts: Vec<_> = tree.nodes.iter().filter(is_attempt).collect();
    if let [earlier @ .., last] = &attempts[..]
        && earlier.iter().any(|attempt| attempt.span.failed)
    {
        return last.start_ms;
    }
    let retry_ms = request
        .records()
        .iter()
        .filter(|record| Depth::of(record) == Depth::Edge)
        .find_map(|edge| retry_ms_at(edge, request, end_ms - start_ms));
    start_ms + retry_ms.unwrap_or(0.0)
}

/// The time from the first failed attempt that an edge saw to the attempt that was `answered`.
/// `call_ms` is the length of the call's span.
fn retry_ms_at(answered: &Record, request: &Request, call_ms: f64) -> Option<f64> {
    let answered_ms = answered.number(Field::Time)?;
    // An attempt that the call's span has no room for has a span of its own.
    let room_ms = call_ms - answered.number(Field::TotalMs)? + SLACK_MS;
    request
        .other_calls
        .iter()
        .filter(|other| other.outcome() == Some(Outcome::Error))
        .filter(|failed| failed.text(Field::Hop) == answered.text(Field::Hop))
        .filter_map(|failed| Some(answered_ms - failed.number(Field::Time)?))
        .filter(|&ms| ms > 0.0 && ms <= room_ms)
        .reduce(f64::max)
}
