//! What appeared on the page while a person waited. Which of it was in the answer's place can only
//! be told once the answer has come, so everything is noted first and judged later.

use wasm_bindgen::JsValue;

use super::follower::Follower;
use super::page::{self, Changes, Likeness};
use crate::platform::js::{self, Js};
use crate::turn::LEAD_WINDOW_MS;

const MAX_REACTIONS: usize = 200;
const MAX_PER_FRAME: usize = 24;

/// How long something that was added out of sight, as in a fade-in, is looked at in each frame.
const PATIENCE_MS: f64 = 1_000.0;

/// An app may react in its next animation frame, which only a frame of ours sees in time.
const EAGER_MS: f64 = 100.0;

/// A reaction this near the first text was in its place.
const NEAR_PX: f64 = 160.0;

#[derive(Clone, Copy, PartialEq)]
enum Cause {
    Added,
    /// It may have been visible before.
    Restyled,
    /// It came with the echoed prompt, and may be part of that message.
    BesideEcho,
}

struct Reaction {
    node: JsValue,
    /// The node's element, and all that were around it. It may have left the page when it is judged.
    element: JsValue,
    around: JsValue,
    cause: Cause,
    noticed_at: f64,
    /// Where it was first seen; falsy until then.
    area: JsValue,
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
    /// The reasoning and the answer.
    pub texts: [&'a Follower; 2],
    /// A person asked for it, so that what followed was probably a reaction to that.
    pub was_asked_for: bool,
}

#[derive(Default)]
pub struct Reactions {
    list: Vec<Reaction>,
    pub gesture_at: f64,
    /// What was clicked or typed in.
    control: JsValue,
    /// What the person probably sent. It stays in the page, and goes when the watch ends.
    prompt: JsValue,
    is_echoed: bool,
}

impl Reactions {
    /// Runs before the app's own handlers, which empty the input box.
    pub fn gesture(&mut self, at: f64, target: &JsValue, last_typed_in: &JsValue) {
        self.prompt = page::prompt_of(target, last_typed_in);
        (self.control, self.gesture_at, self.is_echoed) = (target.clone(), at, false);
    }

    /// Whether the last gesture could still cause a request.
    pub fn is_fresh(&self, now: f64) -> bool {
        self.control.is_truthy() && now - self.gesture_at <= LEAD_WINDOW_MS
    }

    /// The prompt, until the page has echoed it.
    pub fn expected_echo(&self) -> Option<&JsValue> {
        (!self.is_echoed).then_some(&self.prompt)
    }

    /// Returns whether the frame shows a new reaction.
    pub fn note(&mut self, changes: &Changes, now: f64) -> bool {
        // The latest first. What was added before the echo is the chat's history, rendered again.
        let mut cause = Cause::Added;
        for node in js::items(&changes.all.field("added")).take(MAX_PER_FRAME) {
            let beside = page::beside_echo(&node, &self.prompt);
            if beside.is_truthy() {
                (cause, self.is_echoed) = (Cause::BesideEcho, true);
            }
            if beside != node {
                self.add(if beside.is_truthy() { beside } else { node }, cause, now);
            }
        }
        for element in js::items(&changes.all.field("restyled")).take(MAX_PER_FRAME) {
            self.add(element, Cause::Restyled, now);
        }
        let mut is_shown = false;
        for reaction in self
            .list
            .iter_mut()
            .filter(|reaction| reaction.is_awaited(now))
        {
            reaction.area = reaction.visible_area();
            is_shown |= reaction.area.is_truthy();
        }
        is_shown
    }

    pub fn wants_frame(&self, now: f64) -> bool {
        now - self.gesture_at < EAGER_MS
            || self.list.iter().any(|reaction| reaction.is_awaited(now))
    }

    pub fn painted(&mut self, at: f64) {
        for reaction in self
            .list
            .iter_mut()
            .filter(|reaction| reaction.painted_at.is_none())
        {
            reaction.painted_at = reaction.area.is_truthy().then_some(at);
        }
    }

    pub fn forget_before(&mut self, at: f64) {
        while self
            .list
            .first()
            .is_some_and(|oldest| oldest.noticed_at < at)
        {
            self.list.remove(0);
        }
    }

    /// When the first reaction in an answer's place was painted, from `since` on.
    pub fn first(&self, place: &Place, since: f64) -> Option<f64> {
        let mut first = None;
        for reaction in &self.list {
            let is_earlier = reaction
                .painted_at
                .is_some_and(|at| first.is_none_or(|first| at < first));
            if is_earlier && reaction.noticed_at >= since && self.is_feedback(reaction, place) {
                first = reaction.painted_at;
            }
        }
        first
    }

    fn is_feedback(&self, reaction: &Reaction, place: &Place) -> bool {
        let form = Likeness::Form.around(&self.control);
        let (mut is_shown, mut is_bubble, mut is_near, mut is_in_form) =
            (false, false, reaction.is_marked, false);
        for text in place.texts.into_iter().filter(|text| text.is_found()) {
            is_shown = true;
            is_bubble |= page::is_within(&text.node, &reaction.element);
            is_near |= page::space_between(&text.start, &reaction.area)
                .iter()
                .all(|&space| space <= NEAR_PX);
            is_in_form |= page::is_within(&text.node, &form);
        }
        let is_in_place = if place.target.is_truthy() {
            page::includes_place(&reaction.around, place.target)
        } else {
            // The form that the person typed in is the input box, unless it holds the whole chat.
            let is_by_the_input =
                form.is_truthy() && !is_in_form && page::includes_place(&reaction.around, &form);
            !is_by_the_input && (is_bubble || is_near || (!is_shown && place.was_asked_for))
        };
        let is_gone = !page::is_connected(&reaction.node) || !reaction.visible_area().is_truthy();
        // Text that stays, and is not the answer's bubble, may be an echo of a prompt that we did not see.
        let is_stand_in = match reaction.cause {
            Cause::Added => is_gone || is_bubble || !reaction.has_text,
            Cause::Restyled => is_gone,
            Cause::BesideEcho => is_bubble || (is_gone && !reaction.has_text),
        };
        is_in_place && (is_stand_in || reaction.is_marked || reaction.is_busy)
    }

    fn add(&mut self, node: JsValue, cause: Cause, now: f64) {
        let around = page::elements_around(&node);
        let element = js::item(&around, 0);
        if let Some(index) = self
            .list
            .iter()
            .position(|known| known.element == element && known.noticed_at >= self.gesture_at)
        {
            if self.list[index].area.is_truthy() {
                return;
            }
            self.list.remove(index);
        }
        let is_the_input =
            page::is_within(&self.control, &node) || Likeness::ButtonOrEditable.is_around(&node);
        if self.list.len() >= MAX_REACTIONS || is_the_input || !element.is_truthy() {
            return;
        }
        let holds = |likeness: Likeness| {
            likeness.around(&node) == element || js::length(&likeness.within(&node)) > 0
        };
        let (is_marked, is_busy, wordiness) = (
            holds(Likeness::Skeleton),
            holds(Likeness::Busy),
            page::wordiness(&node),
        );
        self.list.push(Reaction {
            is_marked,
            is_busy: is_busy || wordiness == 2,
            has_text: wordiness > 0,
            node,
            element,
            around,
            cause,
            noticed_at: now,
            area: JsValue::UNDEFINED,
            painted_at: None,
        });
    }
}

impl Reaction {
    fn is_awaited(&self, now: f64) -> bool {
        now - self.noticed_at < PATIENCE_MS && !self.area.is_truthy()
    }

    fn visible_area(&self) -> JsValue {
        let area = page::visible_area(&self.node, 0, true);
        if area.is_truthy() && (self.is_marked || page::draws_something(&self.node)) {
            area
        } else {
            JsValue::UNDEFINED
        }
    }
}
