//! What the app did to the page during one frame. `js/changes.js` gathers it.

use js_sys::{Array, Function, JsString};
use wasm_bindgen::prelude::*;
use web_sys::Node;

use super::page::Target;

#[wasm_bindgen(module = "/js/changes.js")]
extern "C" {
    pub type ChangeObserver;

    /// `on_change` is called at the first change after each frame.
    #[wasm_bindgen(js_name = observeChanges)]
    pub fn observe_changes(on_change: &Function) -> ChangeObserver;

    /// Also observes the shadow roots and the frame that a node lies in.
    #[wasm_bindgen(method, js_name = observeAround)]
    pub fn observe_around(this: &ChangeObserver, node: &Node);

    /// Also observes the shadow roots and the frames that the page has now.
    #[wasm_bindgen(method, js_name = searchForRoots)]
    pub fn search_for_roots(this: &ChangeObserver);

    /// The elements that match a selector, in all that is observed.
    #[wasm_bindgen(method, js_name = findAll)]
    pub fn find_all(this: &ChangeObserver, selector: &str) -> Array;

    #[wasm_bindgen(method)]
    pub fn has(this: &ChangeObserver, target: &Target) -> bool;

    /// What has changed so far belongs to the frame that is about to be drawn.
    #[wasm_bindgen(method, js_name = beginFrame)]
    pub fn begin_frame(this: &ChangeObserver);

    /// This frame's changes, in its last `max_nodes` nodes that pass the test `concerns`.
    #[wasm_bindgen(method)]
    pub fn changes(this: &ChangeObserver, max_nodes: u32, concerns: Option<&Function>) -> Changes;

    #[wasm_bindgen(method)]
    pub fn disconnect(this: &ChangeObserver);

    /// In each of its lists, the latest comes first.
    pub type Changes;

    #[wasm_bindgen(method, getter = edits)]
    fn edit_list(this: &Changes) -> Array;

    /// The nodes that were added, or whose text changed.
    #[wasm_bindgen(method, getter)]
    pub fn added(this: &Changes) -> Array;

    /// The elements whose class, style or `hidden` changed.
    #[wasm_bindgen(method, getter)]
    pub fn restyled(this: &Changes) -> Array;

    /// There were more changes than were looked at.
    #[wasm_bindgen(method, getter = isCut)]
    pub fn is_cut(this: &Changes) -> bool;

    /// By how many characters the page grew.
    #[wasm_bindgen(method, getter)]
    pub fn growth(this: &Changes) -> f64;

    /// Whether the page has more of an edit's text than before.
    #[wasm_bindgen(method, js_name = isNew)]
    pub fn is_new(this: &Changes, edit: &Edit) -> bool;

    /// A text node that is new or has changed.
    pub type Edit;

    #[wasm_bindgen(method, getter)]
    pub fn node(this: &Edit) -> TextNode;

    /// The node that was changed to bring this about.
    #[wasm_bindgen(method, getter)]
    pub fn scope(this: &Edit) -> Node;

    /// The text that stood there before, if that is known.
    #[wasm_bindgen(method, getter)]
    pub fn old(this: &Edit) -> Option<JsString>;

    /// The text came with an element around it, as a word that fades in does.
    #[wasm_bindgen(method, getter = isInNewElement)]
    pub fn is_in_new_element(this: &Edit) -> bool;

    /// It is part of one answer, and so of no other.
    #[wasm_bindgen(method, getter = isTaken)]
    pub fn is_taken(this: &Edit) -> bool;

    #[wasm_bindgen(method, setter = isTaken)]
    pub fn set_taken(this: &Edit, is_taken: bool);

    /// Unlike `web_sys::Text`, this leaves its text in JavaScript, so that only an excerpt is copied.
    #[wasm_bindgen(extends = Node)]
    pub type TextNode;

    #[wasm_bindgen(method, getter)]
    pub fn data(this: &TextNode) -> JsString;
}

impl Changes {
    pub fn edits(&self) -> impl DoubleEndedIterator<Item = Edit> + ExactSizeIterator + use<> {
        self.edit_list().into_iter().map(JsValue::unchecked_into)
    }
}

impl Edit {
    /// How much of the text's beginning was there before the edit.
    pub fn kept_length(&self) -> u32 {
        let text = self.node().data();
        let kept = self
            .old()
            .filter(|old| text.substring(0, old.length()) == *old);
        kept.map_or(0, |old| old.length())
    }
}
