//! From the outermost vantage point inwards, link by link.

use std::ptr;

use firstink_core::{Field, Outcome, Record};

use super::link::link_name;
use super::{Segment, Segments, UNEXPLAINED, server, tenths, traced};
use crate::Request;
use crate::point::{depth, first_token_ms};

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

impl<'a> Split<'a> {
    pub fn of(request: &'a Request) -> Self {
        let mut split = Self::by_vantage_points(request);
        let in_page = |name: &str| split.segments.0.iter().find(|it| it.name == name).cloned();
        let lead = in_page("lead");
        let render = in_page("render");
        let page_ms: f64 = lead.iter().chain(&render).map(|segment| segment.ms).sum();
        if let Some(traced) = traced::split(request, tenths(split.segments.total_ms() - page_ms)) {
            let all = lead.into_iter().chain(traced.segments.0).chain(render);
            split.segments = Segments(all.collect());
            split.excess_ms = traced.excess_ms;
            split.inferred_ms = Some(traced.inferred_ms);
        }
        split
    }

    fn by_vantage_points(request: &'a Request) -> Self {
        let records = request.records();
        let account = server::account(request);
        let server_ms = server::first_token_of(request);
        // A log knows of no token.
        let is_witness = |record: &&Record| depth(record) < 2 || first_token_ms(record).is_some();
        let head = records.iter().find(is_witness).unwrap_or(&records[0]);
        let links = records
            .iter()
            .filter(is_witness)
            .filter(|record| account.is_none_or(|account| !ptr::eq(account, *record)));
        let until = if depth(head) < 2 {
            Field::FirstTokenMs
        } else {
            Field::ServerFirstTokenMs
        };
        let mut split = Self {
            segments: Segments::default(),
            until,
            chain: Vec::new(),
            server_ms,
            excess_ms: 0.0,
            inferred_ms: None,
        };
        let lead_ms = head.number(Field::LeadMs);
        lead_ms
            .into_iter()
            .for_each(|ms| split.segments.add("lead", ms));

        if let Some(first_ms) = first_token_ms(head).map(tenths) {
            split.chain = links
                .filter_map(|record| Some((record, tenths(first_token_ms(record)?))))
                .collect();
            split.along_chain(request, first_ms);
            split.after_first_token(head, first_ms);
            return split;
        }
        let painted_ms = head.number(Field::FirstPaintMs).or(head
            .number(Field::WaitMs)
            .map(|ms| (ms - lead_ms.unwrap_or(0.0)).max(0.0)));
        split.until = if painted_ms.is_some() {
            Field::FirstPaintMs
        } else {
            Field::TotalMs
        };
        let end_ms = painted_ms.or(head.number(Field::TotalMs)).map(tenths);
        let mut inner_marks = records.iter().filter_map(first_token_ms).chain(server_ms);
        match end_ms.filter(|&end_ms| inner_marks.any(|ms| ms <= end_ms)) {
            // There was a token further in, so the rest of the wait lies on its way out.
            Some(end_ms) => {
                let waited_ms = |record: &Record| {
                    if ptr::eq(record, head) {
                        Some(end_ms)
                    } else {
                        first_token_ms(record).or(record.number(Field::TotalMs))
                    }
                };
                split.chain = links
                    .filter_map(|record| Some((record, tenths(waited_ms(record)?))))
                    .collect();
                split.along_chain(request, end_ms);
            }
            None => split.without_first_token(request, head, end_ms),
        }
        split
    }

    fn along_chain(&mut self, request: &Request, whole_ms: f64) {
        let (mut outside, mut left_ms) = (Segments::default(), whole_ms);
        for (index, (outer, _)) in self.chain.iter().enumerate() {
            let inner = self.chain.get(index + 1);
            let Some(inner_ms) = inner.map(|(_, ms)| *ms).or(self.server_ms) else {
                break;
            };
            let name = if index == 0 && self.until == Field::FirstPaintMs {
                // With only a paint to go by, the page's own time is in it.
                UNEXPLAINED.into()
            } else {
                link_name(outer, inner.map(|(inner, _)| *inner))
            };
            outside.add(&name, (left_ms - inner_ms).max(0.0));
            self.excess_ms = self.excess_ms.max(inner_ms - left_ms);
            left_ms = left_ms.min(inner_ms);
        }
        let (inside, excess_ms) = server::split(request, self.server_ms, Some(left_ms));
        self.excess_ms = self.excess_ms.max(excess_ms);

        // Work before the model call, such as a retrieval, lies in the longest stretch that could hold it.
        let (mut before, count) = (server::work_before(request, whole_ms), outside.0.len());
        let mut all = [outside.0, inside.0].concat();
        let may_hold = |(index, segment): &(usize, &mut Segment)| {
            (*index < count && segment.name != "network")
                || (self.server_ms.is_none() && segment.name == UNEXPLAINED)
        };
        if let Some((_, holder)) = all
            .iter_mut()
            .enumerate()
            .filter(may_hold)
            .max_by(|a, b| a.1.ms.total_cmp(&b.1.ms))
        {
            before.shrink_to(holder.ms);
            holder.ms -= before.total_ms();
            all.splice(count..count, before.0);
        }
        all.iter()
            .for_each(|segment| self.segments.add(&segment.name, segment.ms));
    }

    fn after_first_token(&mut self, record: &Record, mut at_ms: f64) {
        for (name, mark) in [
            ("reasoning", Field::FirstContentMs),
            ("render", Field::FirstPaintMs),
        ] {
            if let Some(ms) = record.number(mark).map(|ms| tenths(ms).max(at_ms)) {
                self.segments.add_if_any(name, ms - at_ms);
                (at_ms, self.until) = (ms, mark);
            }
        }
    }

    /// The stages that a server reports may still say what was waited for.
    fn without_first_token(&mut self, request: &Request, head: &Record, end_ms: Option<f64>) {
        self.server_ms = None;
        let (stages, _) = server::split(request, None, None);
        // A server that answered has decoded for most of its time, which was no wait.
        let has_answered = depth(head) >= 2
            && head
                .outcome()
                .is_none_or(|outcome| outcome == Outcome::Completed);
        if has_answered && !stages.0.is_empty() {
            self.until = Field::ServerFirstTokenMs;
            return self.segments.0.extend(stages.0);
        }
        self.segments
            .0
            .extend(server::split(request, None, end_ms).0.0);
    }
}
