//! Names the time between two vantage points.

use firstink_core::{Field, Record};

use super::work::TRANSIT;
use crate::Vantage;
use crate::point::depth;

/// The segment between a vantage point and the next one inwards, which is `None` for a server.
pub fn link_name(outer: &Record, inner: Option<&Record>) -> String {
    if depth(outer) > 0 {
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
