//! Where skeletons promised that text would stand. Cumulative Layout Shift cannot tell: it ignores
//! movement just after a click, and a replaced element has not moved.

use wasm_bindgen::JsValue;

use super::page::{self, Likeness};
use crate::platform::js;

const MAX_SKELETONS: usize = 16;

struct Skeleton {
    element: JsValue,
    start: JsValue,
    /// When it was last seen there.
    seen_at: f64,
}

#[derive(Default)]
pub struct Skeletons(Vec<Skeleton>);

impl Skeletons {
    /// Notes where the skeletons of a document or a shadow root stand in this frame.
    pub fn note(&mut self, root: &JsValue, now: f64) {
        for element in js::items(&Likeness::Skeleton.within(root)).take(MAX_SKELETONS) {
            let area = page::visible_area(&element, 0, false);
            if area.is_truthy() {
                let known = self.0.iter().position(|known| known.element == element);
                if let Some(index) = known.or((self.0.len() >= MAX_SKELETONS).then_some(0)) {
                    self.0.remove(index);
                }
                self.0.push(Skeleton {
                    start: page::start_of_text(&element, &area),
                    element,
                    seen_at: now,
                });
            }
        }
    }

    /// How far the start of a text lies from the nearest skeleton that was seen from `since` on.
    /// That skeleton is then used up.
    pub fn shift_px(&mut self, start: &JsValue, since: f64, target: &JsValue) -> Option<f64> {
        let mut nearest: Option<(usize, f64)> = None;
        for (index, skeleton) in self.0.iter().enumerate() {
            let [across, down] = page::space_between(start, &skeleton.start);
            let shift = (across * across + down * down).sqrt();
            let is_in_place = !page::is_connected(&skeleton.element)
                || page::is_within(&skeleton.element, target);
            if skeleton.seen_at >= since
                && is_in_place
                && nearest.is_none_or(|(_, least)| shift < least)
            {
                nearest = Some((index, shift));
            }
        }
        let (index, shift) = nearest?;
        self.0.remove(index);
        Some(shift)
    }
}
