//! Where things are and whether they can be seen. All this is asked after the browser's own layout
//! of a frame, so it forces none.

use wasm_bindgen::JsValue;
use web_sys::Node;

use super::dom::{self, elements_around};
use crate::platform::js::{self, Js};
use crate::platform::{call, global};

/// A box as it would lie if nothing were scrolled, so that scrolling is no movement.
#[derive(Clone, Copy, Debug, Default)]
pub struct Area {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

impl Area {
    /// The space between two boxes, along the axis on which it is wider.
    pub fn distance_to(&self, other: &Self) -> f64 {
        (self.left - other.right).max(other.left - self.right).max(self.top - other.bottom).max(other.top - self.bottom)
    }
}

fn style(element: &JsValue) -> JsValue {
    call("getComputedStyle", &[element])
}

fn pixels(style: &JsValue, property: &str) -> Option<f64> {
    call("parseFloat", &[&style.field(property)]).as_f64().filter(|pixels| pixels.is_finite())
}

fn size(rect: &JsValue, side: &str) -> f64 {
    rect.number(side).unwrap_or(0.0)
}

/// The rectangle of an element, or of the first line of a text node from `offset` on.
fn rect_of(node: &Node, offset: u32) -> JsValue {
    if !dom::is_text(node) {
        return node.invoke("getBoundingClientRect", &[]);
    }
    let range = global("document").invoke("createRange", &[]);
    range.invoke("selectNodeContents", &[node]);
    range.invoke("setStart", &[node, &offset.into()]);
    js::items(&range.invoke("getClientRects", &[])).find(|rect| size(rect, "width") > 0.0).unwrap_or_default()
}

/// The nearest element around a node whose `display` is none of these.
fn boxed_element(node: &Node, passed_over: &[&str]) -> Option<Node> {
    elements_around(node).find(|element| !passed_over.contains(&style(element).text("display").as_str()))
}

pub fn block_of(node: &Node) -> Option<Node> {
    boxed_element(node, &["inline", "contents"])
}

/// Where a node is, if a person could see it by scrolling at most. Text that fades in is transparent
/// in its first frame; `needs_opacity` says whether that counts as unseen.
pub fn visible_area(node: &Node, offset: u32, needs_opacity: bool) -> Option<Area> {
    let element = boxed_element(node, &["contents"])?;
    let checks = js::object(&[("checkVisibilityCSS", &JsValue::TRUE), ("checkOpacity", &needs_opacity.into())]);
    let is_folded_away = dom::is_text(node) && dom::matches(&element, "details:not([open])");
    if is_folded_away || element.invoke("checkVisibility", &[&checks]).as_bool() == Some(false) {
        return None;
    }
    let rect = rect_of(node, offset);
    let (mut left, mut top) = (size(&rect, "left"), size(&rect, "top"));
    for element in elements_around(node) {
        // A collapsed panel, or the one-pixel box that holds text for screen readers.
        let is_flat = size(&element, "clientHeight").min(size(&element, "clientWidth")) <= 1.0;
        if is_flat && style(&element).text("overflow") != "visible" && !dom::matches(&element, "html,body,svg") {
            return None;
        }
        if element != *node {
            left += size(&element, "scrollLeft");
            top += size(&element, "scrollTop");
        }
    }
    let area = Area { left, top, right: left + size(&rect, "width"), bottom: top + size(&rect, "height") };
    // A list that grows upwards has a negative scroll position, so only the left edge is telling.
    (area.right > area.left.max(0.0) && area.bottom > area.top).then_some(area)
}

/// The line that some text stands on: its glyphs with the spacing above them.
pub fn line_of(node: &Node, mut glyphs: Area) -> Area {
    let line_height = elements_around(node).next().and_then(|element| pixels(&style(&element), "lineHeight"));
    glyphs.top -= line_height.map_or(0.0, |height| ((height - (glyphs.bottom - glyphs.top)) / 2.0).floor());
    glyphs
}

/// The part of an element in which text would stand.
pub fn content_of(element: &Node, area: Area) -> Area {
    let style = style(element);
    let inset = |border, padding| pixels(&style, border).unwrap_or(0.0) + pixels(&style, padding).unwrap_or(0.0);
    Area {
        left: area.left + inset("borderLeftWidth", "paddingLeft"),
        top: area.top + inset("borderTopWidth", "paddingTop"),
        right: area.right - inset("borderRightWidth", "paddingRight"),
        ..area
    }
}

pub fn is_right_to_left(node: &Node) -> bool {
    elements_around(node).next().is_some_and(|element| style(&element).text("direction") == "rtl")
}

/// Whether there is anything to see in a node: an empty box is no reaction.
pub fn draws_something(node: &Node) -> bool {
    let draws = |element: &JsValue| {
        let own = style(element);
        let generates = |part: &str| call("getComputedStyle", &[element, &part.into()]).text("content") != "none";
        dom::matches(element, "img,svg,canvas,video,progress")
            || element.flag("shadowRoot")
            || own.text("backgroundColor") != "rgba(0, 0, 0, 0)"
            || own.text("backgroundImage") != "none"
            || own.text("borderTopWidth") != "0px"
            || generates("::before")
            || generates("::after")
    };
    dom::text_of(node).trim().length() > 0
        || (dom::is_element(node)
            && (draws(node) || js::items(&node.ask("querySelectorAll", "*")).take(12).any(|inner| draws(&inner))))
}
