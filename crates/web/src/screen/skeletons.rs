//! Where skeletons promised that text would stand. Cumulative Layout Shift cannot tell: it ignores
//! movement just after a click, and a replaced element has not moved.

use web_sys::Node;

use super::dom;
use super::layout::{self, Area};
use crate::platform::js::{self, Js};

pub const SKELETON: &str = "[data-firstink-skeleton]";

const MAX_SKELETONS: usize = 16;

struct Skeleton {
    element: Node,
    area: Area,
    /// When it was last seen there.
    seen_at: f64,
}

#[derive(Default)]
pub struct Skeletons(Vec<Skeleton>);

impl Skeletons {
    /// Notes where the skeletons stand in this frame.
    pub fn note(&mut self, roots: &[Node], now: f64) {
        for root in roots {
            for element in js::items(&root.ask("querySelectorAll", SKELETON)).take(MAX_SKELETONS).map(Node::from) {
                let Some(area) = layout::visible_area(&element, 0, false) else { continue };
                self.0.retain(|known| known.element != element);
                if self.0.len() >= MAX_SKELETONS {
                    self.0.remove(0);
                }
                self.0.push(Skeleton { area: layout::content_of(&element, area), element, seen_at: now });
            }
        }
    }

    /// How far a first line lies from the nearest skeleton that was seen from `since` on. That
    /// skeleton is then used up.
    pub fn shift_px(&mut self, text: &Node, line: &Area, since: f64, target: &wasm_bindgen::JsValue) -> Option<f64> {
        let is_right_to_left = layout::is_right_to_left(text);
        let mut nearest: Option<(usize, f64)> = None;
        for (index, Skeleton { element, area, seen_at }) in self.0.iter().enumerate() {
            let across = if is_right_to_left { line.right - area.right } else { line.left - area.left };
            let shift = (across * across + (line.top - area.top) * (line.top - area.top)).sqrt();
            let is_eligible = *seen_at >= since && (!element.is_connected() || dom::is_within(element, target));
            if is_eligible && nearest.is_none_or(|(_, least)| shift < least) {
                nearest = Some((index, shift));
            }
        }
        let (index, shift) = nearest?;
        self.0.remove(index);
        Some(shift)
    }
}
