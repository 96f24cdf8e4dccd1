//! Measures how far an answer's text lands from its skeleton. Cumulative Layout Shift cannot tell: it
//! ignores movement just after a click, and a replaced element has not moved.

use js_sys::Array;
use wasm_bindgen::JsCast;
use web_sys::{Element, Node};

use super::follower::TextLocation;
use super::page::{self, Area, Target};

pub const SKELETON: &str = "[data-firstink-skeleton]";

const MAX_SKELETONS: usize = 16;

struct Skeleton {
    element: Node,
    /// The element and its ancestors. They are kept because the skeleton may have left the page when
    /// the text comes.
    around: Array,
    start: Area,
    /// When the skeleton was last seen at `start`.
    seen_at: f64,
}

impl Skeleton {
    /// True if this skeleton was for the text at `location`. A skeleton outside the target counts only
    /// if the text has replaced it. Its nearest ancestor that is still on the page then holds the text,
    /// which is not so for a neighbour's skeleton.
    fn stood_for(&self, location: &TextLocation, target: &Target) -> bool {
        let mut around = self.around.iter().map(Element::unchecked_from_js);
        let holds_text = |element: Element| page::is_inside(&location.node, &element);
        page::includes_target(&self.around, target)
            || around.find(|it| it.is_connected()).is_some_and(holds_text)
    }
}

#[derive(Default)]
pub struct Skeletons {
    list: Vec<Skeleton>,
}

impl Skeletons {
    /// Notes where these skeletons stand in this frame.
    pub fn note(&mut self, elements: Array, now: f64) {
        for element in elements.into_iter().take(MAX_SKELETONS) {
            let element: Node = element.unchecked_into();
            let Some(area) = page::area_of(&element, 0) else {
                continue;
            };
            self.list.retain(|known| known.element != element);
            if self.list.len() >= MAX_SKELETONS {
                self.list.remove(0);
            }
            self.list.push(Skeleton {
                start: page::start_of_text(&element, &area),
                around: page::elements_around(&element),
                element,
                seen_at: now,
            });
        }
    }

    /// How far the start of a text lies from the nearest skeleton that was seen from `since` on.
    pub fn shift_px(
        &self,
        location: &TextLocation,
        since: f64,
        target: Option<&Target>,
    ) -> Option<f64> {
        self.nearest(location, since, target).map(|(_, px)| px)
    }

    /// Returns the same as [`Self::shift_px`], and removes that skeleton so that no other answer gets
    /// it.
    pub fn claim(
        &mut self,
        location: &TextLocation,
        since: f64,
        target: Option<&Target>,
    ) -> Option<f64> {
        let (index, shift_px) = self.nearest(location, since, target)?;
        self.list.remove(index);
        Some(shift_px)
    }

    fn nearest(
        &self,
        location: &TextLocation,
        since: f64,
        target: Option<&Target>,
    ) -> Option<(usize, f64)> {
        let mut nearest: Option<(usize, f64)> = None;
        for (index, skeleton) in self.list.iter().enumerate() {
            let [across, down] = location.start.space_to(&skeleton.start);
            let shift_px = (across * across + down * down).sqrt();
            let is_in_place = target.is_none_or(|target| skeleton.stood_for(location, target));
            let is_nearer = nearest.is_none_or(|(_, least)| shift_px < least);
            if skeleton.seen_at >= since && is_in_place && is_nearer {
                nearest = Some((index, shift_px));
            }
        }
        nearest
    }
}
