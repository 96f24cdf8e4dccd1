//! Splits a wait by the back end's trace. The trace is tied to the records outside it by durations
//! alone: a response ends at both at about the same moment.

use firstink_core::{Field, Outcome, Record, SpanKind};

use super::call::Call;
use super::link::link_name;
use super::tree::Tree;
use super::work::{PROVIDER, RETRY, TRANSIT, Work};
use super::{Segments, UNEXPLAINED, server};
use crate::Request;
use crate::point::{depth, first_token_ms};

/// An edge before the back end may see a response end this much earlier than the span says.
const END_SLACK_MS: f64 = 20.0;

/// Fewer events in one read may be all that a model has sent.
const MIN_HELD_EVENTS: f64 = 4.0;

pub struct Traced {
    /// From the request to the first answer text.
    pub segments: Segments,
    /// By how much the trace claims to have taken longer than the wait.
    pub excess_ms: f64,
    /// How much of `provider` no source has measured, and was worked out from the arrival of the text.
    pub inferred_ms: f64,
}

/// The records on either side of the back end, each from the outermost inwards.
struct Sides<'a> {
    outer: Vec<&'a Record>,
    /// The edges that have seen the first token of the answer's call.
    inner: Vec<&'a Record>,
    /// The model server's time to first token.
    server_ms: Option<f64>,
}

struct Trace<'a> {
    request: &'a Request,
    tree: &'a Tree<'a>,
    root: Option<usize>,
    /// When the back end got the request and ended its response, if it has a server span.
    handling_ms: Option<(f64, f64)>,
}

/// Splits `wait_ms` of the outermost record. `None` if the request has no trace that could.
pub fn split(request: &Request, wait_ms: f64) -> Option<Traced> {
    let head = Some(&request.records()[0]).filter(|head| depth(head) < 2)?;
    let tree = &Some(Tree::of(request)).filter(|tree| !tree.nodes.is_empty())?;
    let root = tree.root_for(head);
    if root.is_none() && tree.roots().len() > 1 {
        return None;
    }
    let part = tree.part_under(root);
    let trace = Trace {
        request,
        tree,
        root,
        handling_ms: root.map(|root| handling_ms(tree, root, &part, head)),
    };
    let sent_ms = trace
        .sent_ms(head, wait_ms, None)
        .or(trace.latest_ms(wait_ms));
    let own_call = Call::find(request, tree, &part, sent_ms);
    let sides = trace.sides(own_call.as_ref());
    let (&front, _) = sides.outer.split_last()?;
    let call = own_call.or_else(|| trace.call_from_further_in(&sides, wait_ms));

    let (mut segments, front_ms) = outer_links(&sides.outer, wait_ms);
    let work = Work::new(tree, &part, root, call.as_ref());
    let (mut inside, inferred_ms) = match &call {
        Some(call) => trace.around_call(&work, call, &sides, front_ms)?,
        None => (trace.without_call(&work, front, front_ms)?, 0.0),
    };
    let excess_ms = inside.total_ms() - front_ms;
    inside.shrink_to(front_ms);
    segments.add(&link_name(front, None), front_ms - inside.total_ms());
    segments.extend(inside);
    Some(Traced {
        segments,
        excess_ms,
        inferred_ms,
    })
}

/// Some frameworks end the server span when they send the headers. A model call that ends later, and
/// before the client's response does, shows that.
fn handling_ms(tree: &Tree, root: usize, part: &[usize], client: &Record) -> (f64, f64) {
    let root = &tree.nodes[root];
    let latest_ms = root.start_ms + client.number(Field::TotalMs).unwrap_or(0.0);
    let calls = part
        .iter()
        .map(|&index| &tree.nodes[index])
        .filter(|node| node.is(SpanKind::Call));
    let ends = calls.map(|call| call.end_ms).filter(|&ms| ms <= latest_ms);
    (root.start_ms, ends.fold(root.end_ms, f64::max))
}

/// An answer that is too short for `buffered` gives itself away by coming in one read.
fn was_held(record: &Record) -> bool {
    let is_one_read = record.number(Field::Chunks) == Some(1.0);
    record.get(Field::Buffered).is_some()
        || (is_one_read && record.number(Field::Events) >= Some(MIN_HELD_EVENTS))
}

/// Also returns how long the last of the records waited.
fn outer_links(records: &[&Record], wait_ms: f64) -> (Segments, f64) {
    let mut segments = Segments::default();
    let mut left_ms = wait_ms;
    for pair in records.windows(2) {
        let inner_ms = waited_ms(pair[1]).unwrap_or(left_ms).min(left_ms);
        segments.add(&link_name(pair[0], Some(pair[1])), left_ms - inner_ms);
        left_ms = inner_ms;
    }
    (segments, left_ms)
}

fn waited_ms(record: &Record) -> Option<f64> {
    let text_ms = record.number(Field::FirstContentMs);
    text_ms
        .or(first_token_ms(record))
        .or(record.number(Field::TotalMs))
}

impl<'a> Trace<'a> {
    /// When what `record` saw after `mark_ms` left the back end. That cannot be told for a stream
    /// that was cut, or was held back on its way.
    fn sent_ms(&self, record: &Record, mark_ms: f64, call: Option<&Call>) -> Option<f64> {
        let is_whole = record.outcome().is_none_or(|it| it == Outcome::Completed);
        if !is_whole || was_held(record) {
            return None;
        }
        let end_ms = match self.handling_ms {
            Some((_, end_ms)) => end_ms,
            None => self.tree.nodes[self.tree.lineage(call?.node?).last()?].end_ms,
        };
        let sent_ms = end_ms - (record.number(Field::TotalMs)? - mark_ms);
        Some(sent_ms.min(self.latest_ms(mark_ms).unwrap_or(sent_ms)))
    }

    /// The latest moment in the back end that can have reached a client after `mark_ms`.
    fn latest_ms(&self, mark_ms: f64) -> Option<f64> {
        let (start_ms, end_ms) = self.handling_ms?;
        Some((start_ms + mark_ms).min(end_ms))
    }

    fn sides(&self, call: Option<&Call>) -> Sides<'a> {
        let records = self.request.records();
        let on_the_way = records.iter().filter(|record| depth(record) < 2);
        let (outer, mut inner): (Vec<_>, Vec<_>) =
            on_the_way.partition(|it| self.is_outside(it, call));
        inner.retain(|edge| first_token_ms(edge).is_some());
        let mut server_ms = server::first_token_of(self.request);
        if call.is_some_and(|call| self.has_joined_another(call)) {
            inner.clear();
            server_ms = None;
        }
        Sides {
            outer,
            inner,
            server_ms,
        }
    }

    fn is_outside(&self, record: &Record, call: Option<&Call>) -> bool {
        if depth(record) == 0 {
            return true;
        }
        let parent = record.text(Field::ParentSpanId);
        let root = self.root.map(|root| &self.tree.nodes[root]);
        if parent.is_some() && root.is_some_and(|root| root.span.parent.as_deref() == parent) {
            return true;
        }
        if parent.is_some()
            && self
                .tree
                .nodes
                .iter()
                .any(|it| it.span.id.as_deref() == parent)
        {
            return false;
        }
        // Without ids, its duration is either that of the whole request or that of the call.
        let whole_ms = self.handling_ms.map(|(start_ms, end_ms)| end_ms - start_ms);
        let whole_ms = whole_ms.or(self.request.records()[0].number(Field::TotalMs));
        let call_ms = call.map(|call| call.end_ms - call.last_attempt_ms);
        let durations = record.number(Field::TotalMs).zip(whole_ms);
        durations.is_none_or(|(own_ms, whole_ms)| match call_ms {
            Some(call_ms) => (own_ms - whole_ms).abs() <= (own_ms - call_ms).abs(),
            None => own_ms >= whole_ms - END_SLACK_MS,
        })
    }

    /// An app that passes chunks through gives the browser the id of its first call, and the records
    /// further in are then that call's.
    fn has_joined_another(&self, call: &Call) -> bool {
        let own: Vec<_> = call
            .node
            .into_iter()
            .flat_map(|it| self.tree.lineage(it))
            .collect();
        let others = self.tree.indexes().filter(|index| !own.contains(index));
        let mut calls = others
            .map(|it| &self.tree.nodes[it])
            .filter(|it| it.is(SpanKind::Call));
        calls.any(|node| node.has_joined(self.request))
    }

    /// For a back end that has no span of its call.
    fn call_from_further_in(&self, sides: &Sides, wait_ms: f64) -> Option<Call> {
        let last = self
            .request
            .records()
            .last()
            .filter(|record| depth(record) >= 2);
        let last = last.filter(|record| first_token_ms(record).is_some());
        let record = sides.inner.first().copied().or(last)?;
        let mut call = Call::seen_by(record)?;
        if let Some(root) = self.root {
            // Its clock may be off.
            let earliest_ms = self.tree.nodes[root].start_ms;
            let latest_ms = earliest_ms + (wait_ms - waited_ms(record)?).max(0.0);
            call = call.moved_to(earliest_ms.max(latest_ms.min(record.number(Field::Time)?)));
        }
        Some(call)
    }

    /// All that is known is which spans ran until the text left.
    fn without_call(&self, work: &Work, front: &Record, front_ms: f64) -> Option<Segments> {
        let start_ms = self.tree.nodes[self.root?].start_ms;
        let has_text = first_token_ms(front).is_some();
        let end_ms = if has_text {
            self.sent_ms(front, front_ms, None)
        } else {
            None
        };
        if end_ms.is_none() && was_held(front) {
            return None;
        }
        Some(work.split(start_ms, end_ms.or(self.latest_ms(front_ms))?))
    }

    /// The back end's time before the call, within it and after it. Also returns how much was inferred.
    fn around_call(
        &self,
        work: &Work,
        call: &Call,
        sides: &Sides,
        front_ms: f64,
    ) -> Option<(Segments, f64)> {
        let front = sides.outer.last()?;
        let sent_ms = first_token_ms(front).and_then(|_| self.sent_ms(front, front_ms, Some(call)));
        let latest_ms = self.latest_ms(front_ms).unwrap_or(call.start_ms + front_ms);
        let (within, inferred_ms) = self.within_call(call, sides, sent_ms, latest_ms, front_ms);
        let root_start_ms = self.root.map(|root| self.tree.nodes[root].start_ms);
        let start_ms = root_start_ms.unwrap_or(call.start_ms + within.total_ms() - front_ms);
        let mut segments = work.split(start_ms, call.start_ms);
        if call.node.is_none() && self.root.is_none() && segments.0.is_empty() {
            return None;
        }
        segments.extend(within);
        // An answer that was not streamed may have been worked on after its call.
        if let Some(sent_ms) = sent_ms.filter(|&ms| ms > call.end_ms) {
            segments.extend(work.split(call.end_ms, sent_ms));
        }
        Some((segments, inferred_ms))
    }

    /// `sent_ms` is when the first text left the back end, and `latest_ms` a bound on that.
    fn within_call(
        &self,
        call: &Call,
        sides: &Sides,
        sent_ms: Option<f64>,
        latest_ms: f64,
        front_ms: f64,
    ) -> (Segments, f64) {
        let mut segments = Segments::default();
        let end_ms = call.end_ms.min(latest_ms).max(call.start_ms);
        let attempt_ms = call.last_attempt_ms.min(end_ms);
        segments.add_if_any(RETRY, attempt_ms - call.start_ms);
        let front = sides.outer[sides.outer.len() - 1];
        let has_text = first_token_ms(front).is_some();
        if call.has_failed && !has_text {
            segments.add_if_any(RETRY, end_ms - attempt_ms);
            return (segments, 0.0);
        }

        let reasoning_ms = match sides.inner.first() {
            Some(edge) => waited_ms(edge)
                .zip(first_token_ms(edge))
                .map(|(text, token)| text - token),
            None => front
                .number(Field::FirstReasoningMs)
                .map(|ms| front_ms - ms),
        };
        let chunk_ms = call.first_chunk_ms.map(|ms| ms - attempt_ms);
        let edge_ms = sides.inner.first().and_then(|edge| first_token_ms(edge));
        let measured_ms = edge_ms.or(sides.server_ms);
        let text_ms = sent_ms.map(|ms| ms.min(end_ms) - attempt_ms);
        let inferred_ms = text_ms.map(|ms| ms - reasoning_ms.unwrap_or(0.0));
        // A first chunk may be only a role, so it is no more than the earliest time of a token.
        let marks = [chunk_ms, measured_ms.or(inferred_ms)]
            .into_iter()
            .flatten();
        let room_ms = end_ms - attempt_ms;
        let Some(token_ms) = marks.reduce(f64::max).map(|ms| ms.clamp(0.0, room_ms)) else {
            segments.add_if_any(if has_text { UNEXPLAINED } else { PROVIDER }, room_ms);
            return (segments, 0.0);
        };
        segments.extend(self.up_to_token(sides, token_ms));
        let rest_ms = text_ms.filter(|_| edge_ms.is_none()).unwrap_or(room_ms) - token_ms;
        segments.add_if_any("reasoning", reasoning_ms.unwrap_or(0.0).min(rest_ms));
        if measured_ms.is_some() {
            return (segments, 0.0);
        }
        if !has_text {
            segments.add_if_any(UNEXPLAINED, rest_ms);
        }
        (segments, token_ms - chunk_ms.unwrap_or(0.0))
    }

    /// From the call's last attempt to its first token, which took `token_ms`.
    fn up_to_token(&self, sides: &Sides, token_ms: f64) -> Segments {
        let mut segments = Segments::default();
        let mut left_ms = token_ms;
        let edge_ms = |index: usize| sides.inner.get(index).and_then(|edge| first_token_ms(edge));
        for (index, edge) in sides.inner.iter().enumerate() {
            if let Some(inner_ms) = edge_ms(index + 1).or(sides.server_ms) {
                segments.add_if_any(&link_name(edge, None), left_ms - inner_ms);
                left_ms = left_ms.min(inner_ms);
            }
        }
        if let Some(server_ms) = sides.server_ms {
            segments.add_if_any(TRANSIT, left_ms - server_ms);
            left_ms = left_ms.min(server_ms);
        }
        if sides.server_ms.is_some() || server::has_stages(self.request) {
            segments.extend(server::split(self.request, sides.server_ms, Some(left_ms)).0);
        } else {
            segments.add(PROVIDER, left_ms);
        }
        segments
    }
}
