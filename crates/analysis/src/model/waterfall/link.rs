//! The time between one vantage point and the next.

use firstink_core::{Field, Record};

use super::segments::Segments;
use super::work::TRANSIT;
use crate::model::point::{Depth, Vantage};

/// A walk inwards along the vantage points. Each has waited less than the one before it, and the
/// difference is the link between them.
pub struct Walk {
    pub links: Segments,
    /// How long the vantage point that the walk has reached has waited.
    pub left_ms: f64,
    /// By how much a vantage point claims to have waited longer than the one outside it.
    pub excess_ms: f64,
}

impl Walk {
    pub fn new(wait_ms: f64) -> Self {
        Self {
            links: Segments::default(),
            left_ms: wait_ms,
            excess_ms: 0.0,
        }
    }

    /// Crosses the link `name`, to a vantage point that has waited `inner_ms`.
    pub fn cross(&mut self, name: &str, inner_ms: f64) {
        self.links.add(name, (self.left_ms - inner_ms).max(0.0));
        self.excess_ms = self.excess_ms.max(inner_ms - self.left_ms);
        self.left_ms = self.left_ms.min(inner_ms);
    }
}

/// The segment between a vantage point and the next one inwards, which is `None` for a server.
pub fn link_name(outer: &Record, inner: Option<&Record>) -> String {
    if Depth::of(outer) != Depth::Client {
        return format!("hop:{}", outer.text(Field::Hop).unwrap_or("edge"));
    }
    // An app between the two would have answered with headers of its own.
    let has_same_response = |edge: &Record| {
        let ids = [Field::RequestId, Field::UpstreamId].map(|field| edge.text(field));
        let id = outer.text(Field::RequestId);
        Vantage::of(edge) == Vantage::Edge && id.is_some() && ids.contains(&id)
    };
    if inner.is_some_and(has_same_response) {
        "network".into()
    } else {
        TRANSIT.into()
    }
}
