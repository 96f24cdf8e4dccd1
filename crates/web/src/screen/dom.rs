//! Walking the page, across open shadow roots.

use js_sys::JsString;
use wasm_bindgen::prelude::*;
use web_sys::Node;

use crate::platform::js::Js;

#[wasm_bindgen]
extern "C" {
    /// What `web-sys` would copy into Rust, or offers on elements only.
    type AnyNode;

    #[wasm_bindgen(method, getter, js_name = textContent)]
    fn text_content(this: &AnyNode) -> JsString;

    #[wasm_bindgen(method, getter, js_name = shadowRoot)]
    fn shadow_root(this: &AnyNode) -> Option<Node>;
}

/// A node's text. It stays in JavaScript, because it can be long.
pub fn text_of(node: &Node) -> JsString {
    node.unchecked_ref::<AnyNode>().text_content()
}

pub fn shadow_root_of(node: &Node) -> Option<Node> {
    node.unchecked_ref::<AnyNode>().shadow_root()
}

/// Copies part of a string, by UTF-16 positions.
pub fn excerpt(text: &JsString, from: u32, to: u32) -> String {
    text.substring(from, to).as_string().unwrap_or_default()
}

pub fn is_text(node: &Node) -> bool {
    node.node_type() == Node::TEXT_NODE
}

pub fn is_element(node: &Node) -> bool {
    node.node_type() == Node::ELEMENT_NODE
}

pub fn matches(node: &JsValue, selector: &str) -> bool {
    node.ask("matches", selector).is_truthy()
}

/// The node if it is an element, then the elements around it.
pub fn elements_around(node: &Node) -> impl Iterator<Item = Node> + use<> {
    let outwards = |node: &Node| {
        node.parent_node().or_else(|| Some(node.field("host")).filter(JsValue::is_object).map(Node::from))
    };
    std::iter::successors(Some(node.clone()), outwards).filter(is_element)
}

/// `place` is an element or a selector.
pub fn is_place(element: &JsValue, place: &JsValue) -> bool {
    if place.is_string() { element.invoke("matches", &[place]).is_truthy() } else { element == place }
}

/// Whether a node lies in `place`. Without one, the whole page is meant.
pub fn is_within(node: &Node, place: &JsValue) -> bool {
    !place.is_truthy() || elements_around(node).any(|element| is_place(&element, place))
}

/// Visits the text nodes and shadow roots in `node`, last first, until `budget` nodes have been seen.
pub fn walk_backwards(node: &Node, budget: &mut u32, visit: &mut dyn FnMut(&Node)) {
    *budget = budget.saturating_sub(1);
    if is_text(node) {
        return visit(node);
    }
    if let Some(root) = shadow_root_of(node) {
        visit(&root);
        walk_backwards(&root, budget, visit);
    }
    let mut next = node.last_child();
    while let Some(child) = next.filter(|_| *budget > 0) {
        walk_backwards(&child, budget, visit);
        next = child.previous_sibling();
    }
}

/// The last `length` characters or so that come before a node in the document.
pub fn text_before(node: &Node, length: u32) -> String {
    let (mut text, mut node) = (String::new(), node.clone());
    for _ in 0..3 * length {
        if let Some(sibling) = node.previous_sibling() {
            node = sibling;
            while let Some(child) = node.last_child() {
                node = child;
            }
        } else if let Some(parent) = node.parent_node() {
            node = parent;
        } else {
            break;
        }
        if is_text(&node) {
            let data = text_of(&node);
            let mut longer = excerpt(&data, data.length().saturating_sub(length), u32::MAX);
            longer.push_str(&text);
            text = longer;
            if text.len() >= length as usize {
                break;
            }
        }
    }
    text
}

pub const EDITABLE: &str =
    "textarea,input:is([type=text],[type=search],:not([type])),[contenteditable]:not([contenteditable=false])";

pub fn is_editable(target: &JsValue) -> bool {
    target.ask("closest", EDITABLE).is_truthy()
}
