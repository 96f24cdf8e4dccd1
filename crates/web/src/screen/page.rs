//! The questions that the kit asks of the page.
//!
//! They are answered in JavaScript, and what the answers mean is decided here in Rust. The same
//! walks and style look-ups through `web-sys` made the kit 5 KB larger, compressed, which is over
//! its budget, and crossed into JavaScript for every node.

use js_sys::JsString;
use wasm_bindgen::prelude::*;

use crate::platform::js::{self, Js};

#[wasm_bindgen(module = "/js/layout.js")]
extern "C" {
    #[wasm_bindgen(js_name = elementsAround)]
    pub fn elements_around(node: &JsValue) -> JsValue;

    /// `place` is an element or a selector. Without one, the whole page is meant.
    #[wasm_bindgen(js_name = includesPlace)]
    pub fn includes_place(elements: &JsValue, place: &JsValue) -> bool;

    pub fn concerning(own: &JsValue, places: &JsValue) -> JsValue;

    #[wasm_bindgen(js_name = timePresentation)]
    pub fn time_presentation(text: &JsValue) -> JsValue;

    /// Falsy if the node cannot be seen.
    #[wasm_bindgen(js_name = visibleArea)]
    pub fn visible_area(node: &JsValue, offset: u32, needs_opacity: bool) -> JsValue;

    #[wasm_bindgen(js_name = startOfText)]
    pub fn start_of_text(node: &JsValue, area: &JsValue) -> JsValue;

    #[wasm_bindgen(js_name = drawsSomething)]
    pub fn draws_something(node: &JsValue) -> bool;
}

#[wasm_bindgen(module = "/js/changes.js")]
extern "C" {
    fn flatten(records: &JsValue, max_nodes: u32, concerns: &JsValue) -> JsValue;

    #[wasm_bindgen(js_name = textBefore)]
    pub fn text_before(node: &JsValue, length: u32) -> JsString;

    #[wasm_bindgen(js_name = findRoots)]
    pub fn find_roots(max_elements: u32) -> JsValue;
}

#[wasm_bindgen(module = "/js/controls.js")]
extern "C" {
    #[wasm_bindgen(js_name = nearest)]
    fn nearest_of(node: &JsValue, likeness: u8) -> JsValue;

    #[wasm_bindgen(js_name = within)]
    fn within_of(node: &JsValue, likeness: u8) -> JsValue;

    #[wasm_bindgen(js_name = promptOf)]
    pub fn prompt_of(target: &JsValue, last_typed_in: &JsValue) -> JsValue;

    /// Falsy unless the node holds the echoed prompt.
    #[wasm_bindgen(js_name = besideEcho)]
    pub fn beside_echo(node: &JsValue, prompt: &JsValue) -> JsValue;

    /// 0 without text, 2 for text that trails off, else 1.
    pub fn wordiness(node: &JsValue) -> u8;
}

/// A kind of element.
#[derive(Clone, Copy)]
pub enum Likeness {
    Editable,
    Control,
    ButtonOrEditable,
    Form,
    Skeleton,
    Busy,
}

impl Likeness {
    /// The nearest such element that is or holds `node`; falsy if there is none.
    pub fn around(self, node: &JsValue) -> JsValue {
        nearest_of(node, self as u8)
    }

    pub fn is_around(self, node: &JsValue) -> bool {
        self.around(node).is_truthy()
    }

    /// A list of such elements within `node`.
    pub fn within(self, node: &JsValue) -> JsValue {
        within_of(node, self as u8)
    }
}

pub fn is_within(node: &JsValue, place: &JsValue) -> bool {
    includes_place(&elements_around(node), place)
}

pub fn is_connected(node: &JsValue) -> bool {
    node.flag("isConnected")
}

/// Copies part of a string, by UTF-16 positions.
pub fn excerpt(text: &JsString, from: u32, to: u32) -> String {
    js::string(&text.substring(from, to))
}

/// The space between two areas, across and down. It is negative where they overlap.
pub fn space_between(a: &JsValue, b: &JsValue) -> [f64; 2] {
    let edge = |area: &JsValue, index| js::item(area, index).as_f64().unwrap_or(0.0);
    [0, 1].map(|axis| (edge(a, axis) - edge(b, axis + 2)).max(edge(b, axis) - edge(a, axis + 2)))
}

/// A text node that is new or has changed.
pub struct Edit {
    pub node: JsValue,
    pub text: JsString,
    /// The node that was changed to bring this about.
    pub scope: JsValue,
    /// The text that stood there before, if that is known.
    pub old: JsValue,
}

/// What the app did to the page during one frame. `js/changes.js` describes the fields.
pub struct Changes {
    pub all: JsValue,
    edits: JsValue,
    pub growth: f64,
}

impl Changes {
    /// `concerns` comes from [`concerning`], or is `undefined` for all changes.
    pub fn of(records: &JsValue, max_nodes: u32, concerns: &JsValue) -> Self {
        let all = flatten(records, max_nodes, concerns);
        Self {
            edits: all.field("edits"),
            growth: all.number("growth").unwrap_or(0.0),
            all,
        }
    }

    pub fn len(&self) -> u32 {
        js::length(&self.edits)
    }

    /// The edit at `index`, from the latest on, unless an answer has taken it.
    pub fn edit(&self, index: u32) -> Option<Edit> {
        let edit = Some(js::item(&self.edits, index)).filter(JsValue::is_truthy)?;
        let node = edit.field("node");
        Some(Edit {
            text: node.field("data").unchecked_into(),
            node,
            scope: edit.field("scope"),
            old: edit.field("old"),
        })
    }

    /// An edit is part of one answer, so it is not part of another.
    pub fn take(&self, index: u32) {
        self.edits.invoke(
            "fill",
            &[&JsValue::NULL, &index.into(), &(index + 1).into()],
        );
    }

    /// Whether the page has more of this text than before.
    pub fn is_new(&self, text: &JsString) -> bool {
        self.all.invoke("isNew", &[text]).is_truthy()
    }
}
