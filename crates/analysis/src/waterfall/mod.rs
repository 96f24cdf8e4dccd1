//! Where one request's wait went. Every segment is the difference of two durations of that request,
//! so no two clocks are compared.

mod critical_path;
mod notes;
mod server;

pub use critical_path::is_stage;
use firstink_core::{Field, Record};
use serde::{Deserialize, Serialize};

use crate::point::{depth, first_token_ms};
use crate::{Request, Vantage};

const UNEXPLAINED: &str = "unexplained";

/// One part of a wait.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Segment {
    /// As in `docs/reconciliation.md`.
    pub name: String,
    /// Its length.
    pub ms: f64,
}

/// A wait in segments that add up to it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Waterfall {
    /// From the person inwards and back. No name comes twice.
    pub segments: Vec<Segment>,
    /// The largest segment.
    pub dominant: Option<String>,
    /// Their sum.
    pub total_ms: f64,
    /// The field that the wait ends with.
    pub until: String,
    /// What else the records show, in sentences.
    pub notes: Vec<String>,
    /// The request's records, from the outermost inwards.
    pub records: Vec<Record>,
}

impl Waterfall {
    /// Splits the wait at the request's outermost vantage point.
    pub fn of(request: &Request) -> Self {
        let split = Split::of(request);
        Self {
            dominant: dominant(&split.segments.0).map(|segment| segment.name.clone()),
            total_ms: split.segments.total_ms(),
            until: split.until.name().into(),
            notes: notes::on(request, &split),
            segments: split.segments.0,
            records: request.records().to_vec(),
        }
    }
}

pub(crate) fn segments(request: &Request) -> Vec<Segment> {
    Split::of(request).segments.0
}

pub(crate) fn dominant(segments: &[Segment]) -> Option<&Segment> {
    segments.iter().rev().max_by(|a, b| a.ms.total_cmp(&b.ms)).filter(|segment| segment.ms > 0.0)
}

/// Segments in the making. Each is rounded to a tenth, as the record's times are.
#[derive(Default)]
pub(crate) struct Segments(pub Vec<Segment>);

impl Segments {
    pub fn add(&mut self, name: &str, ms: f64) {
        match self.0.iter_mut().find(|segment| segment.name == name) {
            Some(segment) => segment.ms = tenths(segment.ms + ms),
            None => self.0.push(Segment { name: name.into(), ms: tenths(ms) }),
        }
    }

    fn add_if_any(&mut self, name: &str, ms: f64) {
        if tenths(ms) > 0.0 {
            self.add(name, ms);
        }
    }

    fn total_ms(&self) -> f64 {
        tenths(self.0.iter().map(|segment| segment.ms).sum())
    }

    /// Makes them add up to no more than `most_ms`, in the same proportions.
    fn shrink_to(&mut self, most_ms: f64) {
        let (total_ms, mut sum_ms, mut placed_ms) = (self.total_ms(), 0.0, 0.0);
        for segment in self.0.iter_mut().filter(|_| total_ms > most_ms) {
            sum_ms += segment.ms;
            segment.ms = tenths(sum_ms * most_ms / total_ms - placed_ms).max(0.0);
            placed_ms += segment.ms;
        }
    }
}

fn tenths(ms: f64) -> f64 {
    // Adding zero turns -0 into 0.
    (ms * 10.0).round() / 10.0 + 0.0
}

struct Split<'a> {
    segments: Segments,
    until: Field,
    /// The records that saw the stream pass, outermost first.
    chain: Vec<&'a Record>,
    /// The server's time to first token, by its own account.
    server_ms: Option<f64>,
    /// By how much what lies further in claims to have taken longer than what holds it.
    excess_ms: f64,
}

impl<'a> Split<'a> {
    fn of(request: &'a Request) -> Self {
        let outermost = &request.records()[0];
        let is_link = |record: &&Record| std::ptr::eq(*record, outermost) || first_token_ms(record).is_some();
        let chain: Vec<_> = request.records().iter().filter(|record| depth(record) < 2).filter(is_link).collect();
        let server_ms = server::own_account_ms(request).map(tenths);
        let mut split =
            Self { segments: Segments::default(), until: Field::FirstTokenMs, chain, server_ms, excess_ms: 0.0 };
        if let Some(lead_ms) = outermost.number(Field::LeadMs) {
            split.segments.add("lead", lead_ms);
        }
        match split.chain.first().map(|record| (*record, first_token_ms(record))) {
            Some((record, Some(first_ms))) => {
                split.up_to_first_token(request, tenths(first_ms));
                split.after_first_token(record, tenths(first_ms));
            }
            Some((record, None)) => split.without_first_token(request, record),
            None => {
                let (inside, excess_ms) = server::split(request, server_ms, server_ms);
                (split.segments.0, split.excess_ms) = ([split.segments.0, inside.0].concat(), excess_ms);
                split.until = Field::ServerFirstTokenMs;
                if let Some((record, server_ms)) = request.records().last().zip(server_ms) {
                    split.after_first_token(record, server_ms);
                }
            }
        }
        split
    }

    fn up_to_first_token(&mut self, request: &Request, mut left_ms: f64) {
        let mut outside = Segments::default();
        for (index, outer) in self.chain.iter().enumerate() {
            let inner = self.chain.get(index + 1);
            let Some(inner_ms) = inner.map_or(self.server_ms, |inner| first_token_ms(inner).map(tenths)) else { break };
            let name = match (Vantage::of(outer), inner) {
                (Vantage::Edge, _) => format!("hop:{}", outer.text(Field::Hop).unwrap_or("edge")),
                (_, Some(_)) => "network".into(),
                (_, None) => "transit".into(),
            };
            outside.add(&name, (left_ms - inner_ms).max(0.0));
            self.excess_ms = self.excess_ms.max(inner_ms - left_ms);
            left_ms = left_ms.min(inner_ms);
        }
        let (inside, excess_ms) = server::split(request, self.server_ms, Some(left_ms));
        self.excess_ms = self.excess_ms.max(excess_ms);

        // Work before the model call, such as a retrieval, lies in the longest stretch that could hold it.
        let (mut before, count) = (server::work_before(request), outside.0.len());
        let mut all = [outside.0, inside.0].concat();
        let may_hold = |(index, segment): &(usize, &mut Segment)| {
            (*index < count && segment.name != "network") || (self.server_ms.is_none() && segment.name == UNEXPLAINED)
        };
        if let Some((_, holder)) = all.iter_mut().enumerate().filter(may_hold).max_by(|a, b| a.1.ms.total_cmp(&b.1.ms))
        {
            before.shrink_to(holder.ms);
            holder.ms -= before.total_ms();
            all.splice(count..count, before.0);
        }
        all.iter().for_each(|segment| self.segments.add(&segment.name, segment.ms));
    }

    fn after_first_token(&mut self, record: &Record, mut at_ms: f64) {
        for (name, mark) in [("reasoning", Field::FirstContentMs), ("render", Field::FirstPaintMs)] {
            if let Some(ms) = record.number(mark).map(|ms| tenths(ms).max(at_ms)) {
                self.segments.add_if_any(name, ms - at_ms);
                (at_ms, self.until) = (ms, mark);
            }
        }
    }

    /// An error or a give-up. The stages that a server reports may still say what was waited for.
    fn without_first_token(&mut self, request: &Request, record: &Record) {
        let marks = [Field::FirstPaintMs, Field::TotalMs].map(|mark| Some(mark).zip(record.number(mark)));
        let (until, whole_ms) = marks.into_iter().flatten().next().unwrap_or((Field::TotalMs, 0.0));
        (self.until, self.server_ms) = (until, None);
        let (inside, _) = server::split(request, None, Some(tenths(whole_ms)));
        self.segments.0.extend(inside.0);
    }
}
