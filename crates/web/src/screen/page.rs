//! The questions that the kit asks of the page. Walks and style look-ups are done in JavaScript, which
//! spares a call for every node. What their results mean is decided here in Rust.

use js_sys::{Array, Function, JsString};
use wasm_bindgen::prelude::*;
use web_sys::{Element, Node};

/// Text that is more transparent than this cannot be read yet.
const READABLE_OPACITY: f64 = 0.3;

#[wasm_bindgen(module = "/js/layout.js")]
extern "C" {
    /// Where the app says that answers appear: an element, or a selector.
    #[derive(Clone, PartialEq)]
    pub type Target;

    /// A box as it would lie if nothing were scrolled.
    #[derive(Clone)]
    pub type Area;

    #[wasm_bindgen(method, getter)]
    fn left(this: &Area) -> f64;

    #[wasm_bindgen(method, getter)]
    fn top(this: &Area) -> f64;

    #[wasm_bindgen(method, getter)]
    fn right(this: &Area) -> f64;

    #[wasm_bindgen(method, getter)]
    fn bottom(this: &Area) -> f64;

    /// Gets the time of a first paint from Element Timing.
    pub type Presentation;

    #[wasm_bindgen(method, getter)]
    pub fn at(this: &Presentation) -> Option<f64>;

    #[wasm_bindgen(js_name = timePresentation)]
    pub fn time_presentation(text: &Node) -> Option<Presentation>;

    /// Lists the node if it is an element, and then the elements around it.
    #[wasm_bindgen(js_name = elementsAround)]
    pub fn elements_around(node: &Node) -> Array;

    #[wasm_bindgen(js_name = includesTarget)]
    pub fn includes_target(elements: &Array, target: &Target) -> bool;

    /// Returns a function that tells whether a node lies in the `own` target, or in none of the
    /// `targets`.
    pub fn concerning(own: Option<&Target>, targets: &Array) -> Function;

    /// Returns a node's box, or `None` if it is not laid out. For a text node, this is the box of the
    /// line that has the character at `offset`.
    #[wasm_bindgen(js_name = areaOf)]
    pub fn area_of(node: &Node, offset: u32) -> Option<Area>;

    #[wasm_bindgen(js_name = opacityOf)]
    pub fn opacity_of(node: &Node) -> f64;

    #[wasm_bindgen(js_name = fadeDelayOf)]
    pub fn fade_delay_of(text: &Node) -> f64;

    #[wasm_bindgen(js_name = fadesQuickly)]
    fn fades_quickly(node: &Node) -> bool;

    #[wasm_bindgen(js_name = startOfText)]
    pub fn start_of_text(node: &Node, area: &Area) -> Area;

    #[wasm_bindgen(js_name = drawsSomething)]
    pub fn draws_something(node: &Node) -> bool;
}

#[wasm_bindgen(module = "/js/text.js")]
extern "C" {
    #[wasm_bindgen(js_name = blockOf)]
    pub fn block_of(node: &Node) -> Option<Element>;

    #[wasm_bindgen(js_name = textBefore)]
    pub fn text_before(node: &Node, length: u32) -> String;

    #[wasm_bindgen(js_name = linesBefore)]
    pub fn lines_before(node: &Node, length: u32) -> String;

    #[wasm_bindgen(js_name = hasText)]
    pub fn has_text(node: &Node) -> bool;

    #[wasm_bindgen(js_name = trailsOff)]
    pub fn trails_off(node: &Node) -> bool;

    pub fn echoes(node: &Node, question: &JsString) -> bool;

    #[wasm_bindgen(js_name = besideEcho)]
    pub fn beside_echo(node: &Node, question: &JsString) -> Node;
}

#[wasm_bindgen(module = "/js/controls.js")]
extern "C" {
    /// The nearest element that matches a selector, and is or holds the node.
    pub fn nearest(node: &Node, selector: &str) -> Option<Element>;

    /// Whether the node is or holds an element that matches a selector.
    pub fn holds(node: &Node, selector: &str) -> bool;

    #[wasm_bindgen(js_name = textBoxAround)]
    pub fn text_box_around(node: &Node) -> Option<Element>;

    #[wasm_bindgen(js_name = textBoxFor)]
    pub fn text_box_for(target: &Node, last_typed_in: Option<&Element>) -> Option<Element>;

    #[wasm_bindgen(js_name = wordsIn)]
    pub fn words_in(text_box: &Element) -> JsString;

    #[wasm_bindgen(js_name = suggestionAt)]
    pub fn suggestion_at(target: &Node) -> JsString;

    #[wasm_bindgen(js_name = nameOfTextBox)]
    pub fn name_of_text_box(text_box: &Element) -> String;

    #[wasm_bindgen(js_name = isStopButton)]
    pub fn is_stop_button(target: &Node) -> bool;

    #[wasm_bindgen(js_name = isSendButton)]
    pub fn is_send_button(target: &Node) -> bool;
}

/// Whether a node is or lies in an element, across shadow roots and frames.
pub fn is_inside(node: &Node, element: &Element) -> bool {
    includes_target(&elements_around(node), element.unchecked_ref())
}

/// True if a node lies in the target. Without a target, the whole page counts.
pub fn is_in_target(node: &Node, target: Option<&Target>) -> bool {
    target.is_none_or(|target| includes_target(&elements_around(node), target))
}

/// Copies part of a string, by UTF-16 positions.
pub fn excerpt(text: &JsString, from: u32, to: u32) -> String {
    text.substring(from, to).into()
}

impl Area {
    /// The space between two areas, across and down. It is negative where they overlap.
    pub fn space_to(&self, other: &Self) -> [f64; 2] {
        [
            (self.left() - other.right()).max(other.left() - self.right()),
            (self.top() - other.bottom()).max(other.top() - self.bottom()),
        ]
    }
}

/// Whether a person could read a text.
pub enum Legibility {
    Hidden,
    /// The text is fading in, or is too faint to be read.
    Faint,
    Readable(Area),
}

impl Legibility {
    /// Checks the line that has the character at `offset`. A quick fade counts from its first frame.
    pub fn of(text: &Node, offset: u32) -> Self {
        let Some(area) = area_of(text, offset) else {
            return Self::Hidden;
        };
        let opacity = opacity_of(text);
        if opacity == 0.0 {
            Self::Hidden
        } else if opacity >= READABLE_OPACITY || fades_quickly(text) {
            Self::Readable(area)
        } else {
            Self::Faint
        }
    }
}
