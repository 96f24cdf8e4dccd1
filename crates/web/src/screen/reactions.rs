//! What appeared on the page while a person waited. Which of it was in the answer's place can only
//! be told once the answer has come, so everything is noted first and judged later.

use std::rc::Rc;

use js_sys::{Array, JsString};
use wasm_bindgen::JsCast;
use web_sys::{Element, Node};

use super::changes::Changes;
use super::follower::TextLocation;
use super::page::{self, Area, Target};
use super::question::Question;
use super::skeletons::SKELETON;
use crate::turn::LEAD_WINDOW_MS;

const MAX_REACTIONS: usize = 200;
const MAX_PER_FRAME: usize = 24;

/// A node that was added but is not visible yet, as in a fade-in, is checked in each frame for this
/// long.
const VISIBILITY_TIMEOUT_MS: f64 = 1_000.0;

/// Every frame is looked at for this long after a gesture. An app may react in its next animation
/// frame, and only a frame callback of ours sees that in time.
const EAGER_MS: f64 = 100.0;

/// A reaction within this distance of the answer's first text counts as being in the answer's place.
const NEAR_PX: f64 = 160.0;

const BUSY: &str = "[aria-busy=true],[role=status],[role=progressbar],progress";

#[derive(Clone, Copy, PartialEq)]
enum Cause {
    Added,
    /// The node's style changed. It may have been visible before.
    Restyled,
    /// The node came with the echoed question, and may be part of that message.
    BesideEcho,
}

struct Reaction {
    node: Node,
    /// The node's element and its ancestors. They are kept because the node may have left the page by
    /// the time it is judged.
    element: Element,
    around: Array,
    cause: Cause,
    noticed_at: f64,
    /// Where the node was first seen.
    area: Option<Area>,
    painted_at: Option<f64>,
    /// True if the app has marked the node as a skeleton.
    is_marked: bool,
    /// True if the node's role or words say that something is under way.
    is_busy: bool,
    has_text: bool,
}

/// Where an answer turned out to be.
pub struct AnswerPlace<'a> {
    pub target: Option<&'a Target>,
    /// Where the reasoning and the answer showed.
    pub locations: [Option<&'a TextLocation>; 2],
    /// True if a gesture asked for the answer, so that what followed was probably a reaction to the
    /// gesture.
    pub was_asked_for: bool,
}

pub struct Reactions {
    /// Reactions are known from this time on.
    pub(super) watched_since: f64,
    list: Vec<Reaction>,
    /// The latest gesture, and the latest that sent some text.
    gesture: Option<Rc<Question>>,
    question: Option<Rc<Question>>,
}

impl Reactions {
    pub fn new(now: f64) -> Self {
        Self {
            watched_since: now,
            list: Vec::new(),
            gesture: None,
            question: None,
        }
    }

    pub fn watch_from(&mut self, at: f64) {
        self.watched_since = self.watched_since.min(at);
    }

    pub fn gesture(&mut self, question: Rc<Question>) {
        if question.has_text() {
            self.question = Some(question.clone());
        }
        self.gesture = Some(question);
    }

    pub fn gesture_at(&self) -> f64 {
        let gesture = self.gesture.as_ref();
        gesture.map_or(f64::NEG_INFINITY, |gesture| gesture.asked_at)
    }

    /// Whether the last gesture could still cause a request.
    pub fn is_fresh(&self, now: f64) -> bool {
        now - self.gesture_at() <= LEAD_WINDOW_MS
    }

    /// The question, until the page has echoed it.
    pub fn expected_echo(&self) -> Option<&JsString> {
        let question = self.question.as_ref().filter(|it| !it.is_echoed())?;
        Some(&question.text)
    }

    /// Notes a frame's changes, and returns true if the frame shows a new reaction.
    pub fn note(&mut self, changes: &Changes, now: f64) -> bool {
        // The latest node comes first. What was added before the echo is the chat's history, rendered
        // again.
        let mut cause = Cause::Added;
        for node in nodes_in(changes.added()) {
            let is_echoed = |it: &&Rc<Question>| page::echoes(&node, &it.text);
            let Some(question) = self.question.as_ref().filter(is_echoed) else {
                self.add(node, cause, now);
                continue;
            };
            cause = Cause::BesideEcho;
            question.echo.replace(Some(node.clone()));
            let beside = page::beside_echo(&node, &question.text);
            if beside != node {
                self.add(beside, cause, now);
            }
        }
        for element in nodes_in(changes.restyled()) {
            self.add(element, Cause::Restyled, now);
        }
        let mut is_shown = false;
        for reaction in self.list.iter_mut().filter(|it| it.is_awaited(now)) {
            reaction.area = reaction.visible_area();
            is_shown |= reaction.area.is_some();
        }
        is_shown
    }

    pub fn wants_frame(&self, now: f64) -> bool {
        now - self.gesture_at() < EAGER_MS || self.list.iter().any(|it| it.is_awaited(now))
    }

    pub fn painted(&mut self, at: f64) {
        for reaction in self.list.iter_mut().filter(|it| it.area.is_some()) {
            reaction.painted_at.get_or_insert(at);
        }
    }

    pub fn forget_before(&mut self, at: f64) {
        self.watched_since = self.watched_since.max(at);
        self.list.retain(|reaction| reaction.noticed_at >= at);
    }

    /// When the first reaction in an answer's place was painted, from `since` on.
    pub fn first(&self, place: &AnswerPlace, since: f64) -> Option<f64> {
        let mut first = None;
        for reaction in self.list.iter().filter(|it| it.noticed_at >= since) {
            let is_earlier = |at: f64| first.is_none_or(|first| at < first);
            if reaction.painted_at.is_some_and(is_earlier)
                && self.is_in_place(reaction, place)
                && reaction.is_placeholder_for(place)
            {
                first = reaction.painted_at;
            }
        }
        first
    }

    fn is_in_place(&self, reaction: &Reaction, place: &AnswerPlace) -> bool {
        if let Some(target) = place.target {
            return page::includes_target(&reaction.around, target);
        }
        // A change in the form that the person typed in is no reaction, unless that form holds the
        // whole chat.
        if let Some(gesture) = &self.gesture
            && let Some(form) = page::nearest(&gesture.control, "form")
            && page::includes_target(&reaction.around, form.unchecked_ref())
            && !place
                .locations()
                .any(|location| page::is_inside(&location.node, &form))
        {
            return false;
        }
        let is_near = |location: &TextLocation| {
            let space = reaction
                .area
                .as_ref()
                .map(|area| location.start.space_to(area));
            space.is_some_and(|[across, down]| across.max(down) <= NEAR_PX)
        };
        let is_unanswered = place.was_asked_for && place.locations().next().is_none();
        reaction.is_marked
            || is_unanswered
            || reaction.is_bubble_of(place)
            || place.locations().any(is_near)
    }

    fn add(&mut self, node: Node, cause: Cause, now: f64) {
        if self.list.len() >= MAX_REACTIONS {
            return;
        }
        let around = page::elements_around(&node);
        let element: Element = around.get(0).unchecked_into();
        let gesture_at = self.gesture_at();
        let is_same = |known: &Reaction| known.element == element && known.noticed_at >= gesture_at;
        if let Some(index) = self.list.iter().position(is_same) {
            if self.list[index].area.is_some() {
                return;
            }
            self.list.remove(index);
        }
        if around.length() == 0 || self.is_the_input(&node) {
            return;
        }
        self.list.push(Reaction {
            is_marked: page::holds(&node, SKELETON),
            is_busy: page::holds(&node, BUSY) || page::trails_off(&node),
            has_text: page::has_text(&node),
            node,
            element,
            around,
            cause,
            noticed_at: now,
            area: None,
            painted_at: None,
        });
    }

    fn is_the_input(&self, node: &Node) -> bool {
        let holds_the_control =
            |it: &Rc<Question>| page::is_inside(&it.control, node.unchecked_ref());
        self.gesture.as_ref().is_some_and(holds_the_control)
            || page::nearest(node, "button").is_some()
            || page::text_box_around(node).is_some()
    }
}

impl AnswerPlace<'_> {
    fn locations(&self) -> impl Iterator<Item = &TextLocation> {
        self.locations.into_iter().flatten()
    }
}

impl Reaction {
    fn is_awaited(&self, now: f64) -> bool {
        now - self.noticed_at < VISIBILITY_TIMEOUT_MS && self.area.is_none()
    }

    fn visible_area(&self) -> Option<Area> {
        let area = page::area_of(&self.node, 0)?;
        let draws = self.is_marked || page::draws_something(&self.node);
        (draws && page::opacity_of(&self.node) > 0.0).then_some(area)
    }

    fn is_bubble_of(&self, place: &AnswerPlace) -> bool {
        place
            .locations()
            .any(|location| page::is_inside(&location.node, &self.element))
    }

    /// True if the reaction was a placeholder for the answer. Text that stays, and is not the answer's
    /// bubble, does not count: it may be the echo of a question that the kit did not see.
    fn is_placeholder_for(&self, place: &AnswerPlace) -> bool {
        let is_bubble = self.is_bubble_of(place);
        let is_gone = !self.node.is_connected() || self.visible_area().is_none();
        let is_placeholder = match self.cause {
            Cause::Added => is_gone || is_bubble || !self.has_text,
            Cause::Restyled => is_gone,
            Cause::BesideEcho => is_bubble || (is_gone && !self.has_text),
        };
        is_placeholder || self.is_marked || self.is_busy
    }
}

fn nodes_in(list: Array) -> impl Iterator<Item = Node> {
    let first = list.into_iter().take(MAX_PER_FRAME);
    first.map(JsCast::unchecked_into)
}
