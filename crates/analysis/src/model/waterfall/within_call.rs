//! The part of a wait that lies within the model call that gave the answer.

use firstink_core::{Field, Record};

use super::back_end::BackEnd;
use super::call::Call;
use super::link::{Walk, link_name};
use super::segments::{Segments, UNEXPLAINED};
use super::server;
use super::sides::Sides;
use super::work::{PROVIDER, RETRY, TRANSIT};
use crate::model::point::{first_token_ms, waited_ms};

/// What the last vantage point before the back end has seen.
pub struct Front<'a> {
    pub record: &'a Record,
    pub wait_ms: f64,
}

impl Front<'_> {
    pub fn has_text(&self) -> bool {
        first_token_ms(self.record).is_some()
    }

    /// When the first text left the back end, by the back end's clock.
    pub fn sent_ms(&self, back_end: &BackEnd, call: Option<&Call>) -> Option<f64> {
        if !self.has_text() {
            return None;
        }
        back_end.sent_ms(self.record, self.wait_ms, call)
    }
}

/// Segments, and how much of `provider` among them no source has measured.
#[derive(Default)]
pub struct BackEndSplit {
    pub segments: Segments,
    pub inferred_ms: f64,
}

/// What is known of the call's last attempt. Its times count from the start of that attempt.
struct Attempt {
    /// How much of the attempt can lie within the wait.
    room_ms: f64,
    first_chunk_ms: Option<f64>,
    /// The first token, as an edge before the model has measured it.
    edge_token_ms: Option<f64>,
    /// The first token, by that edge or else by the model's server.
    measured_token_ms: Option<f64>,
    /// When the first answer text left the back end.
    text_ms: Option<f64>,
    /// How long the model has reasoned before that text.
    reasoning_ms: f64,
}

impl Attempt {
    /// The attempt's time to first token. A first chunk may hold only a role, so it is just a lower
    /// bound for that time.
    fn first_token_ms(&self) -> Option<f64> {
        let inferred_ms = self.text_ms.map(|ms| ms - self.reasoning_ms);
        let known = [self.first_chunk_ms, self.measured_token_ms.or(inferred_ms)];
        let latest_ms = known.into_iter().flatten().reduce(f64::max)?;
        Some(latest_ms.clamp(0.0, self.room_ms))
    }

    /// Where the wait for this attempt ends. An edge has timed the reasoning itself, and needs no such bound.
    fn end_ms(&self) -> f64 {
        match (self.text_ms, self.edge_token_ms) {
            (Some(text_ms), None) => text_ms,
            _ => self.room_ms,
        }
    }
}

pub fn split(back_end: &BackEnd, call: &Call, sides: &Sides, front: &Front) -> BackEndSplit {
    let latest_ms = back_end
        .latest_ms(front.wait_ms)
        .unwrap_or(call.start_ms + front.wait_ms);
    let end_ms = call.end_ms.min(latest_ms).max(call.start_ms);
    let mut split = BackEndSplit::default();
    if call.has_failed && !front.has_text() {
        split.segments.add_if_any(RETRY, end_ms - call.start_ms);
        return split;
    }
    let attempt_start_ms = call.last_attempt_ms.min(end_ms);
    let retry_ms = attempt_start_ms - call.start_ms;
    split.segments.add_if_any(RETRY, retry_ms);

    let edge_token_ms = sides.inner.first().and_then(|edge| first_token_ms(edge));
    let sent_ms = front.sent_ms(back_end, Some(call));
    let attempt = Attempt {
        room_ms: end_ms - attempt_start_ms,
        first_chunk_ms: call.first_chunk_ms.map(|ms| ms - attempt_start_ms),
        edge_token_ms,
        measured_token_ms: edge_token_ms.or(sides.server_ms),
        text_ms: sent_ms.map(|ms| ms.min(end_ms) - attempt_start_ms),
        reasoning_ms: reasoning_ms(sides, front).unwrap_or(0.0),
    };
    let Some(token_ms) = attempt.first_token_ms() else {
        // With no text at all, the person was waiting for the model to the end.
        let name = if front.has_text() {
            UNEXPLAINED
        } else {
            PROVIDER
        };
        split.segments.add_if_any(name, attempt.room_ms);
        return split;
    };
    split
        .segments
        .extend(up_to_token(back_end, sides, token_ms));
    let after_token_ms = attempt.end_ms() - token_ms;
    let reasoning_ms = attempt.reasoning_ms.min(after_token_ms);
    split.segments.add_if_any("reasoning", reasoning_ms);
    if attempt.measured_token_ms.is_none() {
        split.inferred_ms = token_ms - attempt.first_chunk_ms.unwrap_or(0.0);
        if !front.has_text() {
            split.segments.add_if_any(UNEXPLAINED, after_token_ms);
        }
    }
    split
}

/// How long the model reasoned. An edge before the model sees the reasoning even if the app strips
/// it.
fn reasoning_ms(sides: &Sides, front: &Front) -> Option<f64> {
    match sides.inner.first() {
        Some(edge) => Some(waited_ms(edge)? - first_token_ms(edge)?),
        None => Some(front.wait_ms - front.record.number(Field::FirstReasoningMs)?),
    }
}

/// Splits the time from the call's last attempt to its first token, which took `token_ms`.
fn up_to_token(back_end: &BackEnd, sides: &Sides, token_ms: f64) -> Segments {
    let mut walk = Walk::new(token_ms);
    for (index, edge) in sides.inner.iter().enumerate() {
        let next_edge = sides.inner.get(index + 1);
        let next_ms = next_edge.and_then(|edge| first_token_ms(edge));
        if let Some(inner_ms) = next_ms.or(sides.server_ms) {
            walk.cross(&link_name(edge, None), inner_ms);
        }
    }
    if let Some(server_ms) = sides.server_ms {
        walk.cross(TRANSIT, server_ms);
    }
    let mut segments = walk.links;
    segments.0.retain(|segment| segment.ms > 0.0);
    let request = back_end.request;
    if sides.server_ms.is_some() || server::has_stages(request) {
        let stages = server::split(request, back_end.tree, sides.server_ms, Some(walk.left_ms));
        segments.extend(stages.segments);
    } else {
        segments.add(PROVIDER, walk.left_ms);
    }
    segments
}
