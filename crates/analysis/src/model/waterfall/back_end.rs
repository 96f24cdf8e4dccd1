//! One request's part of a trace. It is aligned with the records further out by durations alone,
//! since a response ends at about the same moment in both places.

use firstink_core::{Field, Outcome, Record, SpanKind};

use super::buffering;
use super::call::Call;
use super::tree::Tree;
use crate::model::request::Request;

/// The back end's handling of one request. Its times are in Unix ms, by the back end's clock.
pub struct BackEnd<'a> {
    pub request: &'a Request,
    pub tree: &'a Tree<'a>,
    /// The server span that has handled the request.
    pub root: Option<usize>,
    /// The spans of this request. A trace may hold those of others too.
    pub part: Vec<usize>,
    /// `None` without a server span.
    pub handling: Option<Handling>,
}

/// When the back end got the request, and when it ended its response.
#[derive(Clone, Copy)]
pub struct Handling {
    pub start_ms: f64,
    pub end_ms: f64,
}

impl<'a> BackEnd<'a> {
    /// `None` if the trace has several requests, and nothing says which one is meant.
    pub fn of(request: &'a Request, tree: &'a Tree<'a>) -> Option<Self> {
        let client = &request.records()[0];
        let root = tree.root_for(client);
        if root.is_none() && tree.roots().len() > 1 {
            return None;
        }
        let part = tree.part_under(root);
        Some(Self {
            request,
            tree,
            root,
            handling: root.map(|root| handling(tree, root, &part, client)),
            part,
        })
    }

    /// When the text that `record` saw at `mark_ms` left the back end. Returns `None` for a stream
    /// that was cut off, or was held back on its way.
    pub fn sent_ms(&self, record: &Record, mark_ms: f64, call: Option<&Call>) -> Option<f64> {
        let is_whole = record.outcome().is_none_or(|it| it == Outcome::Completed);
        if !is_whole || buffering::seen_in(record).is_some() {
            return None;
        }
        let end_ms = match self.handling {
            Some(handling) => handling.end_ms,
            None => {
                let outermost = self.tree.lineage(call?.node?).last()?;
                self.tree.nodes[outermost].end_ms
            }
        };
        let rest_of_response_ms = record.number(Field::TotalMs)? - mark_ms;
        let sent_ms = end_ms - rest_of_response_ms;
        Some(sent_ms.min(self.latest_ms(mark_ms).unwrap_or(sent_ms)))
    }

    /// The latest moment in the back end that can have reached a client after `mark_ms`.
    pub fn latest_ms(&self, mark_ms: f64) -> Option<f64> {
        let handling = self.handling?;
        Some((handling.start_ms + mark_ms).min(handling.end_ms))
    }
}

/// Some frameworks end the server span when they send the headers. A model call that ends later, and
/// before the client's response does, shows that.
fn handling(tree: &Tree, root: usize, part: &[usize], client: &Record) -> Handling {
    let root = &tree.nodes[root];
    let latest_ms = root.start_ms + client.number(Field::TotalMs).unwrap_or(0.0);
    let calls = part
        .iter()
        .map(|&index| &tree.nodes[index])
        .filter(|node| node.is(SpanKind::Call));
    let ends = calls.map(|call| call.end_ms).filter(|&ms| ms <= latest_ms);
    Handling {
        start_ms: root.start_ms,
        end_ms: ends.fold(root.end_ms, f64::max),
    }
}
