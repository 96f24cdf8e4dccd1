//! Single spans, such as a retrieval, come apart from the model call that they belong to.

use std::collections::HashMap;

use firstink_core::{Field, Record};

use super::Key;
use crate::Request;

/// A span goes to the call that is its parent, whose record's id it has as `request_id`, or else to
/// the only request of its trace.
pub fn attach(mut spans: Vec<Record>, requests: &mut [Request]) {
    if spans.is_empty() {
        return;
    }
    spans.sort_by(|a, b| a.text(Field::Id).cmp(&b.text(Field::Id)));
    let mut owners = HashMap::new();
    for (index, request) in requests.iter().enumerate() {
        for record in request.records() {
            for id in Key::Trace.of(record).chain(record.text(Field::Id)) {
                let owner = owners.entry(id).or_insert(Some(index));
                *owner = owner.filter(|&owner| owner == index);
            }
        }
    }
    let owner = |span: &Record| {
        *[Field::RequestId, Field::TraceId]
            .iter()
            .find_map(|&field| owners.get(span.text(field)?))?
    };
    let found: Vec<_> = spans.iter().map(owner).collect();
    for (span, owner) in spans.into_iter().zip(found) {
        if let Some(owner) = owner {
            requests[owner].side_spans.push(span);
        }
    }
}
