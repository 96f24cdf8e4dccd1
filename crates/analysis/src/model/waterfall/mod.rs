//! Where one request's wait went. Every segment is the difference of two durations of that request,
//! so no two clocks are compared.

mod back_end;
mod buffering;
mod call;
mod critical_path;
mod link;
mod notes;
pub mod segments;
mod server;
mod sides;
mod split;
mod stages;
mod traced;
pub mod tree;
mod within_call;
mod work;

use firstink_core::Record;
use segments::{Segment, Segments, dominant};
use serde::{Deserialize, Serialize};
use split::Split;
pub use stages::is_stage;

use crate::model::request::Request;

/// A wait in segments that add up to it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Waterfall {
    /// The segments, from the person inwards and back. No name occurs twice.
    pub segments: Vec<Segment>,
    /// The largest segment.
    pub dominant: Option<String>,
    /// The sum of the segments.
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

pub fn segments_of(request: &Request) -> Segments {
    Split::of(request).segments
}
