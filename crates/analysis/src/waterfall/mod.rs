//! Where one request's wait went. Every segment is the difference of two durations of that request,
//! so no two clocks are compared.

mod back_end;
mod buffering;
mod call;
mod critical_path;
mod link;
mod notes;
mod server;
mod sides;
mod split;
mod traced;
mod tree;
mod within_call;
mod work;

pub use critical_path::is_stage;
use firstink_core::{Record, tenths};
use serde::{Deserialize, Serialize};
use split::Split;

use crate::Request;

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
    segments
        .iter()
        .rev()
        .max_by(|a, b| a.ms.total_cmp(&b.ms))
        .filter(|segment| segment.ms > 0.0)
}

/// Segments in the making. Each is rounded to a tenth, as the record's times are.
#[derive(Default)]
pub(crate) struct Segments(pub Vec<Segment>);

impl Segments {
    pub fn add(&mut self, name: &str, ms: f64) {
        match self.0.iter_mut().find(|segment| segment.name == name) {
            Some(segment) => segment.ms = tenths(segment.ms + ms),
            None => self.0.push(Segment {
                name: name.into(),
                ms: tenths(ms),
            }),
        }
    }

    fn add_if_any(&mut self, name: &str, ms: f64) {
        if tenths(ms) > 0.0 {
            self.add(name, ms);
        }
    }

    fn extend(&mut self, more: Self) {
        for segment in more.0 {
            self.add(&segment.name, segment.ms);
        }
    }

    fn total_ms(&self) -> f64 {
        tenths(self.0.iter().map(|segment| segment.ms).sum())
    }

    /// Makes them add up to no more than `most_ms`, in the same proportions.
    fn shrink_to(&mut self, most_ms: f64) {
        let total_ms = self.total_ms();
        if total_ms <= most_ms {
            return;
        }
        let mut sum_ms = 0.0;
        let mut placed_ms = 0.0;
        for segment in &mut self.0 {
            sum_ms += segment.ms;
            segment.ms = tenths(sum_ms * most_ms / total_ms - placed_ms).max(0.0);
            placed_ms += segment.ms;
        }
    }
}
