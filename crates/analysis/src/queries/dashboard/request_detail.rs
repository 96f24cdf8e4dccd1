//! All that is shown of one request.

use firstink_core::{SpanKind, tenths};
use serde::{Deserialize, Serialize};

use crate::model::request::Request;
use crate::model::waterfall::Waterfall;
use crate::model::waterfall::tree::Tree;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RequestDetail {
    pub waterfall: Waterfall,
    /// In Unix ms.
    pub start_ms: Option<f64>,
    /// The model calls and the tools in its trace, in the order of their starts.
    pub operations: Vec<Operation>,
    /// Where the team's own viewer shows its trace.
    pub trace_url: Option<String>,
}

/// A model call or a tool. Unlike a segment, it is there whether or not the first text waited for it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Operation {
    pub name: String,
    pub is_tool: bool,
    pub has_failed: bool,
    /// From when the back end got the request, by the back end's clock.
    pub start_ms: f64,
    pub ms: f64,
}

impl RequestDetail {
    /// It has no `trace_url` yet.
    pub fn of(request: &Request) -> Self {
        Self {
            waterfall: Waterfall::of(request),
            start_ms: request.start_ms(),
            operations: operations(request),
            trace_url: None,
        }
    }
}

fn operations(request: &Request) -> Vec<Operation> {
    let tree = Tree::of(request);
    let part = tree.part_under(tree.root_for(&request.records()[0]));
    let mut operations = Vec::new();
    for &index in &part {
        let node = &tree.nodes[index];
        let is_tool = node.is(SpanKind::Tool);
        if is_tool || node.is(SpanKind::Call) {
            operations.push(Operation {
                name: node.span.name.clone(),
                is_tool,
                has_failed: node.span.failed,
                start_ms: tenths(node.start_ms - tree.nodes[part[0]].start_ms),
                ms: tenths(node.end_ms - node.start_ms),
            });
        }
    }
    operations
}
