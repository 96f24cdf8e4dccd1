//! What the app did to the page during one frame. `js/changes.js` gathers it.

use js_sys::{Array, Function, JsString};
use wasm_bindgen::prelude::*;
use web_sys::Node;

use super::page::Target;

#[wasm_bindgen(module = "/js/changes.js")]
extern "C" {
    pub type ChangeObserver;

    /// Starts to observe the page. `on_change` is called at the first change after each frame.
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

    /// Assigns all changes so far to the frame that is about to be drawn.
    #[wasm_bindgen(method, js_name = beginFrame)]
    pub fn begin_frame(this: &ChangeObserver);

    /// Returns this frame's changes. It looks only at the last `max_nodes` nodes for which `concerns`
    /// is true.
    #[wasm_bindgen(method)]
    pub fn changes(this: &ChangeObserver, max_nodes: u32, concerns: Option<&Function>) -> Changes;

    #[wasm_bindgen(method)]
    pub fn disconnect(this: &ChangeObserver);

    /// The changes of one frame. In each list, the latest change comes first.
    pub type Changes;

    #[wasm_bindgen(method, getter = edits)]
    fn edit_list(this: &Changes) -> Array;

    /// The nodes that were added, or whose text changed.
    #[wasm_bindgen(method, getter)]
    pub fn added(this: &Changes) -> Array;

    /// The elements whose class, style or `hidden` changed.
    #[wasm_bindgen(method, getter)]
    pub fn restyled(this: &Changes) -> Array;

    /// True if there were more changes than were looked at.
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

    /// True if the text came with an element around it, as a word that fades in does.
    #[wasm_bindgen(method, getter = isInNewElement)]
    pub fn is_in_new_element(this: &Edit) -> bool;

    /// True if an answer has claimed the edit, so that no other answer can.
    #[wasm_bindgen(method, getter = isTaken)]
    pub fn is_taken(this: &Edit) -> bool;

    #[wasm_bindgen(method, setter = isTaken)]
    pub fn set_taken(this: &Edit, is_taken: bool);

    /// A text node. Unlike `web_sys::Text`, it leaves its text in JavaScript, so that only excerpts are
    /// copied.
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
        match self.old() {
            Some(old) if text.substring(0, old.length()) == old => old.length(),
            _ => 0,
        }
    }
}
