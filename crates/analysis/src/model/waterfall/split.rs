//! Splits a wait by the request's trace, or else from the outermost vantage point inwards, link by link.

use std::ptr;

use firstink_core::{Field, Outcome, Record, tenths};

use super::link::{Walk, link_name};
use super::segments::{Segment, Segments, UNEXPLAINED};
use super::tree::Tree;
use super::{server, traced};
use crate::model::point::{first_token_ms, is_from_server};
use crate::model::request::Request;

pub struct Split<'a> {
    pub segments: Segments,
    pub until: Field,
    /// The records that the stream passed on its way from the server, outermost first, each with how long it waited.
    pub chain: Vec<(&'a Record, f64)>,
    /// The server's time to first token, by its own account.
    pub server_ms: Option<f64>,
    /// By how much what lies further in claims to have taken longer than what holds it.
    pub excess_ms: f64,
    /// How much of `provider` was not measured. `None` unless the wait was split by a trace.
    pub inferred_ms: Option<f64>,
}

/// The wait of the outermost record, from its request on.
struct Wait {
    /// The field that it ends with.
    until: Field,
    /// The time to first token. If the record has seen no token, it is the time to the paint or to
    /// the end.
    response_ms: Option<f64>,
    reasoning_ms: f64,
    render_ms: f64,
}

impl Wait {
    fn of(head: &Record) -> Self {
        let Some(token_ms) = first_token_ms(head).map(tenths) else {
            return Self::without_token(head);
        };
        let mark_after = |field, earlier_ms: f64| {
            let ms = head.number(field)?;
            Some(tenths(ms).max(earlier_ms))
        };
        let content_ms = mark_after(Field::FirstContentMs, token_ms);
        let text_ms = content_ms.unwrap_or(token_ms);
        let paint_ms = mark_after(Field::FirstPaintMs, text_ms);
        let until = match (paint_ms, content_ms) {
            (Some(_), _) => Field::FirstPaintMs,
            (None, Some(_)) => Field::FirstContentMs,
            (None, None) if !is_from_server(head) => Field::FirstTokenMs,
            (None, None) => Field::ServerFirstTokenMs,
        };
        Self {
            until,
            response_ms: Some(token_ms),
            reasoning_ms: text_ms - token_ms,
            render_ms: paint_ms.unwrap_or(text_ms) - text_ms,
        }
    }

    fn without_token(head: &Record) -> Self {
        let lead_ms = head.number(Field::LeadMs).unwrap_or(0.0);
        let after_lead_ms = head.number(Field::WaitMs).map(|ms| (ms - lead_ms).max(0.0));
        let paint_ms = head.number(Field::FirstPaintMs).or(after_lead_ms);
        Self {
            until: if paint_ms.is_some() {
                Field::FirstPaintMs
            } else {
                Field::TotalMs
            },
            response_ms: paint_ms.or(head.number(Field::TotalMs)).map(tenths),
            reasoning_ms: 0.0,
            render_ms: 0.0,
        }
    }
}

impl<'a> Split<'a> {
    pub fn of(request: &'a Request) -> Self {
        let records = request.records();
        let head = records.iter().find(|it| can_see_tokens(it));
        let head = head.unwrap_or(&records[0]);
        let wait = Wait::of(head);
        let mut split = Self {
            segments: Segments::default(),
            until: wait.until,
            chain: Vec::new(),
            server_ms: server::first_token_of(request),
            excess_ms: 0.0,
            inferred_ms: None,
        };
        // Where only a record further in had a token, the rest of the wait lies on its way out.
        let token_wait_ms = wait.response_ms.filter(|&response_ms| {
            let mut tokens = records
                .iter()
                .filter_map(first_token_ms)
                .chain(split.server_ms);
            tokens.any(|ms| tenths(ms) <= response_ms)
        });
        match token_wait_ms {
            Some(wait_ms) => split.chain = chain(request, head, wait_ms),
            None => split.server_ms = None,
        }

        if let Some(lead_ms) = head.number(Field::LeadMs) {
            split.segments.add("lead", lead_ms);
        }
        let tree = Tree::of(request);
        let text_ms = wait.response_ms.map(|ms| tenths(ms + wait.reasoning_ms));
        if let Some(traced) = text_ms.and_then(|ms| traced::split(request, &tree, ms)) {
            split.segments.extend(traced.segments);
            split.excess_ms = traced.excess_ms;
            split.inferred_ms = Some(traced.inferred_ms);
        } else if let Some(wait_ms) = token_wait_ms {
            split.along_chain(request, &tree, wait_ms);
            split.segments.add_if_any("reasoning", wait.reasoning_ms);
        } else {
            split.without_first_token(request, &tree, head, wait.response_ms);
        }
        split.segments.add_if_any("render", wait.render_ms);
        split
    }

    /// Splits the wait for the first token into the links of the chain, and the server's stages.
    fn along_chain(&mut self, request: &Request, tree: &Tree, whole_ms: f64) {
        let mut walk = self.walk_links(whole_ms);
        let mut stages = server::split(request, tree, self.server_ms, Some(walk.left_ms));
        self.excess_ms = walk.excess_ms.max(stages.excess_ms);

        // Work before the model call, such as a retrieval, is taken out of the stretch that holds it.
        let mut work = Segments::default();
        if let Some(holder) = self.holder_of_work(&mut walk.links, &mut stages.segments) {
            work = server::work_before(request, whole_ms);
            work.shrink_to(holder.ms);
            holder.ms -= work.total_ms();
        }
        self.segments.extend(walk.links);
        self.segments.extend(work);
        self.segments.extend(stages.segments);
    }

    /// Crosses each link whose inner end has measured its own wait.
    fn walk_links(&self, whole_ms: f64) -> Walk {
        let mut walk = Walk::new(whole_ms);
        for (index, (outer, _)) in self.chain.iter().enumerate() {
            let inner = self.chain.get(index + 1);
            let Some(inner_ms) = inner.map(|(_, ms)| *ms).or(self.server_ms) else {
                break;
            };
            // With only a paint to go by, the page's own time is in the first link.
            let has_only_paint =
                self.until == Field::FirstPaintMs && first_token_ms(outer).is_none();
            let name = if index == 0 && has_only_paint {
                UNEXPLAINED.into()
            } else {
                link_name(outer, inner.map(|(inner, _)| *inner))
            };
            walk.cross(&name, inner_ms);
        }
        walk
    }

    /// The longest stretch in which a back end could have worked. That is any link but the network,
    /// or the unexplained rest if no server has accounted for it.
    fn holder_of_work<'s>(
        &self,
        links: &'s mut Segments,
        stages: &'s mut Segments,
    ) -> Option<&'s mut Segment> {
        let mut candidates = Vec::new();
        candidates.extend(links.0.iter_mut().filter(|it| it.name != "network"));
        if self.server_ms.is_none() {
            candidates.extend(stages.0.iter_mut().filter(|it| it.name == UNEXPLAINED));
        }
        candidates.into_iter().max_by(|a, b| a.ms.total_cmp(&b.ms))
    }

    /// Splits a wait in which no token was seen. The stages that a server reports may still say
    /// what was waited for.
    fn without_first_token(
        &mut self,
        request: &Request,
        tree: &Tree,
        head: &Record,
        end_ms: Option<f64>,
    ) {
        // A server that answered has spent most of its time on decoding, which is not part of the
        // wait.
        let is_completed = head.outcome().is_none_or(|it| it == Outcome::Completed);
        if is_from_server(head) && is_completed {
            let stages = server::split(request, tree, None, None);
            if !stages.segments.0.is_empty() {
                self.until = Field::ServerFirstTokenMs;
                self.segments.extend(stages.segments);
                return;
            }
        }
        let stages = server::split(request, tree, None, end_ms);
        self.segments.extend(stages.segments);
    }
}

/// Whether a record can say anything about the wait for a token. A log cannot, since it knows of no
/// tokens.
fn can_see_tokens(record: &Record) -> bool {
    !is_from_server(record) || first_token_ms(record).is_some()
}

/// The records outside the server that saw the wait, each with how long it waited.
fn chain<'a>(request: &'a Request, head: &Record, wait_ms: f64) -> Vec<(&'a Record, f64)> {
    let server_record = server::first_token_record(request);
    let mut chain = Vec::new();
    for record in request.records() {
        let is_server = server_record.is_some_and(|it| ptr::eq(it, record));
        if is_server || !can_see_tokens(record) {
            continue;
        }
        let waited_ms = if ptr::eq(record, head) {
            Some(wait_ms)
        } else if first_token_ms(head).is_some() {
            first_token_ms(record)
        } else {
            // If the outermost record saw no token, an inner one without a token also waited to its end.
            first_token_ms(record).or(record.number(Field::TotalMs))
        };
        if let Some(waited_ms) = waited_ms {
            chain.push((record, tenths(waited_ms)));
        }
    }
    chain
}
