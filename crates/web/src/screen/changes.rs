//! What the app did to the page during one frame.

use js_sys::{JsString, Set};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{MutationRecord, Node, NodeList};

use super::dom::{self, text_of};
use crate::platform::js::{self, Js};

/// The most mutation records and nodes that are looked at in a frame, the latest first. Answers grow
/// at the end, and a page that renders thousands of nodes must not pay for it twice.
const MAX_RECORDS: usize = 200;
const MAX_NODES: u32 = 1_000;

/// Once an answer has been found, its end is all that matters.
const MAX_NODES_WHILE_FOLLOWING: u32 = 100;

/// A text node that is new or has changed.
pub struct Edit {
    pub node: Node,
    /// The node that was changed to bring this about.
    pub scope: Node,
    /// The text that stood there before, if that is known.
    pub old: JsValue,
    /// It is known to be part of one answer, so it is not part of another.
    pub is_taken: bool,
}

#[derive(Default)]
pub struct Changes {
    /// The latest first, here and below.
    pub edits: Vec<Edit>,
    /// Nodes that were added or whose text changed.
    pub added: Vec<Node>,
    /// Elements whose class, style or `hidden` changed.
    pub restyled: Vec<Node>,
    pub shadow_roots: Vec<Node>,
    /// By how many characters the page grew.
    pub growth: f64,
    /// The text of nodes that were on the page before this frame and were taken off.
    removed: Vec<JsString>,
}

impl Changes {
    /// `batches` are the arrays that a mutation observer gave. `is_searching` while an answer has
    /// not been found.
    pub fn of(batches: &[JsValue], is_searching: bool) -> Self {
        let mut changes = Self::default();
        let mut budget = if is_searching { MAX_NODES } else { MAX_NODES_WHILE_FOLLOWING };
        let edited = Set::new(&JsValue::UNDEFINED);
        let mut removals = Vec::new();
        for record in batches.iter().rev().flat_map(|batch| js::items(batch).rev()).take(MAX_RECORDS) {
            let record: MutationRecord = record.unchecked_into();
            let Some(scope) = record.target() else { continue };
            let (added, removed) = (record.added_nodes(), record.removed_nodes());
            if dom::is_text(&scope) {
                changes.add(&scope, &scope, &record.field("oldValue"), &edited, &mut budget);
            } else if added.length() + removed.length() == 0 {
                changes.restyled.push(scope);
            } else {
                let replaced = removed.get(0).filter(|node| removed.length() == 1 && dom::is_text(node));
                let old = replaced.map_or(JsValue::UNDEFINED, |node| text_of(&node).into());
                for node in last_first(&added) {
                    changes.growth += f64::from(text_of(&node).length());
                    changes.add(&node, &scope, &old, &edited, &mut budget);
                }
                for node in last_first(&removed) {
                    changes.growth -= f64::from(text_of(&node).length());
                    removals.extend(is_searching.then_some(node));
                }
            }
        }
        for edit in changes.edits.iter().filter(|edit| edit.scope == edit.node && edit.old.is_string()) {
            changes.growth +=
                f64::from(text_of(&edit.node).length()) - f64::from(edit.old.unchecked_ref::<JsString>().length());
        }
        let mut budget = MAX_NODES;
        for node in &removals {
            dom::walk_backwards(node, &mut budget, &mut |node| {
                // What came and went within the frame was never on the screen.
                if dom::is_text(node) && (node.is_connected() || !edited.has(node)) {
                    changes.removed.push(text_of(node));
                }
            });
        }
        changes
    }

    fn add(&mut self, node: &Node, scope: &Node, old: &JsValue, edited: &Set, budget: &mut u32) {
        if *budget == 0 {
            return;
        }
        self.added.push(node.clone());
        dom::walk_backwards(node, budget, &mut |found| {
            if !dom::is_text(found) {
                self.shadow_roots.push(found.clone());
            } else if !edited.has(found) {
                edited.add(found);
                if found.is_connected() {
                    self.edits.push(Edit {
                        node: found.clone(),
                        scope: scope.clone(),
                        old: old.clone(),
                        is_taken: false,
                    });
                }
            } else if let Some(edit) = self.edits.iter_mut().find(|edit| edit.node == *found) {
                // We go back in time, so this is the older state.
                (edit.scope, edit.old) = (scope.clone(), old.clone());
            }
        });
    }

    /// Whether the page has more of this text than before. An app that renders the whole chat again
    /// adds the prompt anew, but also removes it.
    pub fn is_new(&self, text: &JsString) -> bool {
        let added = self.edits.iter().filter(|edit| {
            text_of(&edit.node) == *text && (edit.scope != edit.node || edit.old != JsValue::from(text))
        });
        added.count() > self.removed.iter().filter(|removed| *removed == text).count()
    }
}

fn last_first(list: &NodeList) -> impl Iterator<Item = Node> + '_ {
    (0..list.length()).rev().take(MAX_NODES as usize).filter_map(|index| list.get(index))
}
