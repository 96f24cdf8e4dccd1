//! What appeared on the page while a person waited. Which of it was in the answer's place can only
//! be told once the answer has come, so everything is noted first and judged later.

use wasm_bindgen::{JsCast, JsValue};
use web_sys::Node;

use super::changes::Changes;
use super::dom::{self, EDITABLE, text_of};
use super::layout::{self, Area};
use super::skeletons::SKELETON;
use crate::platform::global;
use crate::platform::js::Js;
use crate::turn::LEAD_WINDOW_MS;

const MAX_REACTIONS: usize = 64;
const MAX_PER_FRAME: usize = 24;

/// How long something that was added out of sight, as in a fade-in, is looked at in each frame.
const PATIENCE_MS: f64 = 1_000.0;

/// A reaction this near the first text was in its place.
const NEAR_PX: f64 = 160.0;

const BUSY: &str = "[aria-busy=true],[role=status],[role=progressbar],progress";

#[derive(Clone, Copy, PartialEq)]
enum Cause {
    Added,
    /// It may have been visible before.
    Restyled,
    /// It came with the echoed prompt, and may be part of that message.
    BesideEcho,
}

struct Reaction {
    node: Node,
    /// The node's element, and all that were around it. It may have left the page when it is judged.
    element: Node,
    around: Vec<Node>,
    cause: Cause,
    noticed_at: f64,
    area: Option<Area>,
    painted_at: Option<f64>,
    /// The app has marked it as a skeleton.
    is_marked: bool,
    /// By its role or its words it says that something is under way.
    is_busy: bool,
    has_text: bool,
}

/// Where an answer turned out to be.
pub struct Place<'a> {
    /// The app's `target`.
    pub target: &'a JsValue,
    /// The first line and the latest node of the reasoning and of the answer, where they were seen.
    pub texts: [Option<(Area, &'a Node)>; 2],
    /// A person asked for it, so that what followed was probably a reaction to that.
    pub was_asked_for: bool,
}

#[derive(Default)]
pub struct Reactions {
    list: Vec<Reaction>,
    pub gesture_at: f64,
    /// What was clicked or typed in.
    control: Option<Node>,
    /// What the person probably sent. It stays in the page, and goes when the watch ends.
    prompt: JsValue,
    is_echoed: bool,
}

impl Reactions {
    /// Runs before the app's own handlers, which empty the input box.
    pub fn gesture(&mut self, at: f64, target: &JsValue, last_typed_in: &JsValue) {
        let words = |source: &JsValue| {
            let text =
                Some(source.field("value")).filter(JsValue::is_truthy).unwrap_or_else(|| source.field("textContent"));
            text.is_string().then(|| text.unchecked_into::<js_sys::JsString>().trim()).filter(|text| text.length() > 0)
        };
        let fallback = || global("document").ask("querySelector", EDITABLE);
        let composer = if last_typed_in.flag("isConnected") { last_typed_in.clone() } else { fallback() };
        // A suggestion sends its own words. A short label is "Send".
        let suggestion = || words(&target.ask("closest", "button,a,[role=button]")).filter(|text| text.length() > 8);
        self.prompt = words(&composer).or_else(suggestion).map_or(JsValue::UNDEFINED, JsValue::from);
        self.control = target.flag("nodeType").then(|| target.clone().into());
        (self.gesture_at, self.is_echoed) = (at, false);
    }

    /// Whether the last gesture could still cause a request.
    pub fn is_fresh(&self, now: f64) -> bool {
        self.control.is_some() && now - self.gesture_at <= LEAD_WINDOW_MS
    }

    /// The prompt, until the page has echoed it.
    pub fn expected_echo(&self) -> JsValue {
        if self.is_echoed { JsValue::UNDEFINED } else { self.prompt.clone() }
    }

    /// Returns whether the frame shows a new reaction.
    pub fn note(&mut self, changes: &Changes, now: f64) -> bool {
        let mut is_echo_found = false;
        // The latest first. What was added before the echo is the chat's history, rendered again.
        for node in changes.added.iter().filter(|node| node.is_connected()).take(MAX_PER_FRAME) {
            if self.echoes(node) {
                is_echo_found = true;
                self.note_beside_echo(node, now);
            } else {
                self.add(node, if is_echo_found { Cause::BesideEcho } else { Cause::Added }, now);
            }
        }
        self.is_echoed |= is_echo_found;
        for element in changes.restyled.iter().take(MAX_PER_FRAME) {
            self.add(element, Cause::Restyled, now);
        }
        let mut is_shown = false;
        for reaction in self.list.iter_mut().filter(|reaction| reaction.is_awaited(now)) {
            reaction.area = reaction.visible_area();
            is_shown |= reaction.area.is_some();
        }
        is_shown
    }

    pub fn wants_frame(&self, now: f64) -> bool {
        // An app may react in its next animation frame, which only a frame of ours sees in time.
        now - self.gesture_at < 100.0 || self.list.iter().any(|reaction| reaction.is_awaited(now))
    }

    pub fn painted(&mut self, at: f64) {
        for reaction in self.list.iter_mut().filter(|reaction| reaction.area.is_some()) {
            reaction.painted_at.get_or_insert(at);
        }
    }

    pub fn forget_before(&mut self, at: f64) {
        self.list.retain(|reaction| reaction.noticed_at >= at);
    }

    /// When the first reaction in an answer's place was painted, from `since` on.
    pub fn first(&self, place: &Place, since: f64) -> Option<f64> {
        let recent = self.list.iter().filter(|reaction| reaction.noticed_at >= since);
        recent
            .filter(|reaction| self.is_feedback(reaction, place))
            .filter_map(|reaction| reaction.painted_at)
            .reduce(f64::min)
    }

    fn is_feedback(&self, reaction: &Reaction, place: &Place) -> bool {
        let Some(area) = reaction.area else { return false };
        let texts = || place.texts.iter().flatten();
        let holds_answer = |element: &JsValue| texts().any(|(_, node)| dom::is_within(node, element));
        let is_gone = !reaction.node.is_connected() || reaction.visible_area().is_none();
        let is_bubble = holds_answer(&reaction.element);
        let was_within = |place| reaction.around.iter().any(|element| dom::is_place(element, place));
        let is_in_place = if place.target.is_truthy() {
            was_within(place.target)
        } else {
            let form = self.control.as_ref().map_or(JsValue::UNDEFINED, |control| control.ask("closest", "form"));
            !form.is_truthy() || holds_answer(&form) || !reaction.around.contains(form.unchecked_ref())
        };
        let is_near = match texts().next() {
            _ if place.target.is_truthy() => true,
            Some(_) => is_bubble || reaction.is_marked || texts().any(|(line, _)| line.distance_to(&area) <= NEAR_PX),
            None => reaction.is_marked || place.was_asked_for,
        };
        // Text that stays, and is not the answer's bubble, may be an echo of a prompt that we did not see.
        let is_stand_in = match reaction.cause {
            _ if reaction.is_marked => true,
            Cause::Added => is_gone || is_bubble || reaction.is_busy || !reaction.has_text,
            Cause::Restyled => is_gone || reaction.is_busy,
            Cause::BesideEcho => is_bubble || reaction.is_busy || (is_gone && !reaction.has_text),
        };
        is_in_place && is_near && is_stand_in
    }

    fn echoes(&self, node: &Node) -> bool {
        self.prompt.is_string() && text_of(node).includes(&dom::excerpt(self.prompt.unchecked_ref(), 0, 24), 0)
    }

    /// One wrapper can bring both the echo and the placeholder after it.
    fn note_beside_echo(&mut self, wrapper: &Node, now: f64) {
        let mut last = wrapper.field("lastElementChild");
        while last.is_truthy() && self.echoes(last.unchecked_ref()) {
            last = last.field("lastElementChild");
        }
        if last.is_truthy() {
            self.add(last.unchecked_ref(), Cause::BesideEcho, now);
        }
    }

    fn add(&mut self, node: &Node, cause: Cause, now: f64) {
        let Some(element) = dom::elements_around(node).next() else { return };
        if let Some(index) =
            self.list.iter().position(|known| known.element == element && known.noticed_at >= self.gesture_at)
        {
            if self.list[index].area.is_some() {
                return;
            }
            self.list.remove(index);
        }
        let holds_composer =
            dom::is_element(node) && self.control.as_ref().is_some_and(|control| dom::is_within(control, node));
        let is_in_control = dom::is_editable(&element) || element.ask("closest", "button").is_truthy();
        if self.list.len() >= MAX_REACTIONS || holds_composer || is_in_control {
            return;
        }
        let holds = |selector| dom::matches(&element, selector) || node.ask("querySelector", selector).is_truthy();
        let text = text_of(node).trim();
        self.list.push(Reaction {
            is_marked: holds(SKELETON),
            is_busy: holds(BUSY) || text.ends_with("…", i32::MAX) || text.ends_with("...", i32::MAX),
            has_text: text.length() > 0,
            node: node.clone(),
            around: dom::elements_around(node).collect(),
            element,
            cause,
            noticed_at: now,
            area: None,
            painted_at: None,
        });
    }
}

impl Reaction {
    fn is_awaited(&self, now: f64) -> bool {
        self.area.is_none() && now - self.noticed_at < PATIENCE_MS
    }

    fn visible_area(&self) -> Option<Area> {
        layout::visible_area(&self.node, 0, true).filter(|_| self.is_marked || layout::draws_something(&self.node))
    }
}
