//! Splits a wait by the back end's trace.

use firstink_core::{Field, Record};

use super::back_end::BackEnd;
use super::buffering;
use super::call::Call;
use super::link::{Walk, link_name};
use super::segments::Segments;
use super::sides::Sides;
use super::tree::Tree;
use super::within_call::{self, BackEndSplit, Front};
use super::work::Work;
use crate::model::point::{first_token_ms, is_from_server, waited_ms};
use crate::model::request::Request;

pub struct Traced {
    /// From the request to the first answer text.
    pub segments: Segments,
    /// By how much the trace claims to have taken longer than the wait.
    pub excess_ms: f64,
    /// How much of `provider` no source has measured, and was worked out from the arrival of the text.
    pub inferred_ms: f64,
}

/// Splits `wait_ms` of the outermost record. `None` if the request has no trace that could.
pub fn split(request: &Request, tree: &Tree, wait_ms: f64) -> Option<Traced> {
    let head = &request.records()[0];
    if is_from_server(head) || tree.nodes.is_empty() {
        return None;
    }
    let back_end = BackEnd::of(request, tree)?;
    let sent_ms = back_end
        .sent_ms(head, wait_ms, None)
        .or(back_end.latest_ms(wait_ms));
    let traced_call = Call::find(request, tree, &back_end.part, sent_ms);
    let sides = Sides::of(&back_end, traced_call.as_ref());
    let call = traced_call.or_else(|| call_from_further_in(&back_end, &sides, wait_ms));

    let walk = walk_to_back_end(&sides.outer, wait_ms);
    let front = Front {
        record: sides.outer.last()?,
        wait_ms: walk.left_ms,
    };
    let work = Work::new(tree, &back_end.part, back_end.root, call.as_ref());
    let mut inside = match &call {
        Some(call) => around_call(&back_end, &work, call, &sides, &front)?,
        None => without_call(&back_end, &work, &front)?,
    };
    let excess_ms = inside.segments.total_ms() - front.wait_ms;
    inside.segments.shrink_to(front.wait_ms);

    let mut segments = walk.links;
    let last_link_ms = front.wait_ms - inside.segments.total_ms();
    segments.add(&link_name(front.record, None), last_link_ms);
    segments.extend(inside.segments);
    Some(Traced {
        segments,
        excess_ms,
        inferred_ms: inside.inferred_ms,
    })
}

fn walk_to_back_end(records: &[&Record], wait_ms: f64) -> Walk {
    let mut walk = Walk::new(wait_ms);
    for (outer, inner) in records.iter().zip(records.iter().skip(1)) {
        let inner_ms = waited_ms(inner).unwrap_or(walk.left_ms);
        walk.cross(&link_name(outer, Some(inner)), inner_ms);
    }
    walk
}

/// Takes the model call from an edge or from the model server, for a back end that has no span of
/// it.
fn call_from_further_in(back_end: &BackEnd, sides: &Sides, wait_ms: f64) -> Option<Call> {
    let innermost = back_end.request.records().last();
    let server = innermost.filter(|it| is_from_server(it) && first_token_ms(it).is_some());
    let record = sides.inner.first().copied().or(server)?;
    let call = Call::seen_by(record)?;
    let Some(handling) = back_end.handling else {
        return Some(call);
    };
    // The clock of the record's machine may be off, so the call is moved to where it can have been.
    let latest_ms = handling.start_ms + (wait_ms - waited_ms(record)?).max(0.0);
    let start_ms = record.number(Field::Time)?;
    Some(call.moved_to(start_ms.clamp(handling.start_ms, latest_ms)))
}

/// Splits the back end's time when no model call is known. Only the spans that ran until the text
/// left can explain it.
fn without_call(back_end: &BackEnd, work: &Work, front: &Front) -> Option<BackEndSplit> {
    let end_ms = match front.sent_ms(back_end, None) {
        Some(sent_ms) => sent_ms,
        None if buffering::seen_in(front.record).is_some() => return None,
        None => back_end.latest_ms(front.wait_ms)?,
    };
    Some(BackEndSplit {
        segments: work.split(back_end.handling?.start_ms, end_ms),
        inferred_ms: 0.0,
    })
}

/// The back end's time before the call, within it and after it.
fn around_call(
    back_end: &BackEnd,
    work: &Work,
    call: &Call,
    sides: &Sides,
    front: &Front,
) -> Option<BackEndSplit> {
    let within = within_call::split(back_end, call, sides, front);
    let start_ms = match back_end.handling {
        Some(handling) => handling.start_ms,
        None => call.start_ms + within.segments.total_ms() - front.wait_ms,
    };
    let mut segments = work.split(start_ms, call.start_ms);
    if call.node.is_none() && back_end.root.is_none() && segments.0.is_empty() {
        return None;
    }
    segments.extend(within.segments);
    // An answer that was not streamed may have been worked on after its call.
    let sent_ms = front.sent_ms(back_end, Some(call));
    if let Some(sent_ms) = sent_ms.filter(|&ms| ms > call.end_ms) {
        segments.extend(work.split(call.end_ms, sent_ms));
    }
    Some(BackEndSplit {
        segments,
        inferred_ms: within.inferred_ms,
    })
}
