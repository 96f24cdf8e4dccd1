//! Where skeletons promised that text would stand. Cumulative Layout Shift cannot tell: it ignores
//! movement just after a click, and a replaced element has not moved.

use js_sys::Array;
use wasm_bindgen::JsCast;
use web_sys::{Element, Node};

use super::follower::Spot;
use super::page::{self, Area, Target};

pub const SKELETON: &str = "[data-firstink-skeleton]";

const MAX_SKELETONS: usize = 16;

struct Skeleton {
    element: Node,
    /// It and the elements that were around it, since it may have left the page when the text comes.
    around: Array,
    start: Area,
    /// When it was last seen there.
    seen_at: f64,
}

impl Skeleton {
    /// A skeleton outside the target counts only if it has made way for it. Then what is left of its
    /// surroundings holds the text, which is not so for a neighbour's skeleton.
    fn stood_for(&self, spot: &Spot, target: &Target) -> bool {
        let mut around = self.around.iter().map(Element::unchecked_from_js);
        let holds_text = |element: Element| page::is_inside(&spot.node, &element);
        page::includes_target(&self.around, target)
            || around.find(|it| it.is_connected()).is_some_and(holds_text)
    }
}

#[derive(Default)]
pub struct Skeletons(Vec<Skeleton>);

impl Skeletons {
    /// Notes where these skeletons stand in this frame.
    pub fn note(&mut self, elements: Array, now: f64) {
        for element in elements.into_iter().take(MAX_SKELETONS) {
            let element: Node = element.unchecked_into();
            let Some(area) = page::area_of(&element, 0) else {
                continue;
            };
            self.0.retain(|known| known.element != element);
            if self.0.len() >= MAX_SKELETONS {
                self.0.remove(0);
            }
            self.0.push(Skeleton {
                start: page::start_of_text(&element, &area),
                around: page::elements_around(&element),
                element,
                seen_at: now,
            });
        }
    }

    /// How far the start of a text lies from the nearest skeleton that was seen from `since` on.
    pub fn shift_px(&self, spot: &Spot, since: f64, target: Option<&Target>) -> Option<f64> {
        self.nearest(spot, since, target).map(|(_, px)| px)
    }

    /// As [`Self::shift_px`]. That skeleton is then used up, so that no other answer gets it.
    pub fn claim(&mut self, spot: &Spot, since: f64, target: Option<&Target>) -> Option<f64> {
        let (index, shift_px) = self.nearest(spot, since, target)?;
        self.0.remove(index);
        Some(shift_px)
    }

    fn nearest(&self, spot: &Spot, since: f64, target: Option<&Target>) -> Option<(usize, f64)> {
        let mut nearest: Option<(usize, f64)> = None;
        for (index, skeleton) in self.0.iter().enumerate() {
            let [across, down] = spot.start.space_to(&skeleton.start);
            let shift_px = (across * across + down * down).sqrt();
            let is_in_place = target.is_none_or(|target| skeleton.stood_for(spot, target));
            let is_nearer = nearest.is_none_or(|(_, least)| shift_px < least);
            if skeleton.seen_at >= since && is_in_place && is_nearer {
                nearest = Some((index, shift_px));
            }
        }
        nearest
    }
}
