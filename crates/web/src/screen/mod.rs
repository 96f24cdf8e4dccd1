//! Watches the page for answers. The kit knows how an answer begins, so it recognises that text
//! wherever it appears. Changes are only gathered as they happen; they are looked at once a frame.

mod changes;
mod dom;
mod element_timing;
mod follower;
mod frames;
mod layout;
mod reactions;
mod shown;
mod skeletons;
mod track;
mod view;

pub use dom::is_editable;
pub use view::View;
use wasm_bindgen::JsValue;
use web_sys::Node;

use crate::answer::Answer;
use crate::platform::handles::Observer;
use crate::platform::js::{self, Js};
use crate::platform::{global, now};
use changes::Changes;
use element_timing::ElementTiming;
use frames::Frames;
use reactions::Reactions;
use skeletons::Skeletons;

/// The most batches of changes that wait for a frame. A hidden page has no frames.
const MAX_BATCHES: usize = 200;

/// The most shadow roots that are watched, and elements that are searched for them.
const MAX_ROOTS: usize = 500;
const MAX_SEARCHED: usize = 20_000;

const OBSERVED: &str = r#"{"subtree":true,"childList":true,"characterDataOldValue":true,"attributeFilter":["class","style","hidden","open"]}"#;

pub struct Screen {
    mutations: Observer,
    batches: Vec<JsValue>,
    /// The document and the shadow roots that are observed.
    roots: Vec<Node>,
    /// Whether the page is yet to be searched for shadow roots; `None` until a request needs it.
    awaits_search: Option<bool>,
    frames: Frames,
    reactions: Reactions,
    skeletons: Skeletons,
    /// Reactions are known from this time on.
    watched_since: f64,
}

impl Screen {
    /// `None` in a worker.
    pub fn new() -> Option<Self> {
        let document = Node::from(Some(global("document")).filter(JsValue::is_truthy)?);
        let mut screen = Self {
            mutations: Observer::new("MutationObserver", |engine, batch| {
                engine.screen().into_iter().for_each(|(screen, _)| screen.gather(batch));
            }),
            batches: Vec::new(),
            roots: Vec::new(),
            awaits_search: None,
            frames: Frames::new(
                |engine, _| engine.screen().into_iter().for_each(|(screen, answers)| screen.look(answers)),
                |engine, _| engine.screen().into_iter().for_each(|(screen, answers)| screen.painted(answers)),
            ),
            reactions: Reactions::default(),
            skeletons: Skeletons::default(),
            watched_since: now(),
        };
        screen.observe(document);
        Some(screen)
    }

    /// The app is about to handle a gesture. `is_live` unless it waited in the loader's queue.
    pub fn gesture(&mut self, at: f64, target: &JsValue, last_typed_in: &JsValue, is_live: bool) {
        if is_live {
            self.watched_since = self.watched_since.min(at);
        }
        self.reactions.gesture(at, target, last_typed_in);
        let mut root = target.invoke("getRootNode", &[]);
        while root.flag("host") {
            self.observe(root.clone().into());
            root = root.field("host").invoke("getRootNode", &[]);
        }
        self.frames.request();
    }

    /// A request has begun that a person may be waiting for.
    pub fn begin(&mut self, answer: &Answer) {
        if answer.start_at >= answer.view.ready_at {
            self.watched_since = self.watched_since.min(answer.start_at);
        }
        self.awaits_search.get_or_insert(true);
        self.frames.request();
    }

    /// Text may have arrived.
    #[inline]
    pub fn expect_paint(&mut self, answers: &[Answer], now: f64) {
        let wants_frame =
            |answer: &Answer| answer.view.content.wants_frame(now) || answer.view.reasoning.wants_frame(now);
        if !self.frames.is_requested() && answers.iter().any(wants_frame) {
            self.awaits_search.get_or_insert(true);
            self.frames.request();
        }
    }

    /// Nobody waits for anything that was asked for before `at`.
    pub fn forget_before(&mut self, at: f64) {
        self.watched_since = self.watched_since.max(at);
        self.reactions.forget_before(at);
    }

    fn gather(&mut self, batch: &JsValue) {
        if self.batches.len() >= MAX_BATCHES {
            self.batches.remove(0);
        }
        self.batches.push(batch.clone());
        self.frames.request();
    }

    /// A mutation observer does not see into shadow roots by itself.
    fn observe(&mut self, root: Node) {
        if self.roots.len() >= MAX_ROOTS {
            self.roots.retain(Node::is_connected);
        }
        if self.roots.len() < MAX_ROOTS && !self.roots.contains(&root) {
            self.mutations.observe(&[&root, &js::parse(OBSERVED)]);
            self.roots.push(root);
        }
    }

    fn search_for_shadow_roots(&mut self) {
        let (mut searched, mut budget) = (0, MAX_SEARCHED);
        while let Some(root) = self.roots.get(searched) {
            searched += 1;
            for element in js::items(&root.ask("querySelectorAll", "*")).take(budget) {
                budget -= 1;
                if let Some(root) = dom::shadow_root_of(&element.into()) {
                    self.observe(root);
                }
            }
        }
    }

    /// Runs after a frame's layout, and finds out what the frame is about to show.
    fn look(&mut self, answers: &mut [Answer]) {
        self.frames.disarm();
        let now = now();
        if self.awaits_search == Some(true) {
            self.awaits_search = Some(false);
            self.search_for_shadow_roots();
        }
        let is_unfound = |answer: &Answer| answer.needs_watching(now) && !answer.view.content.is_found();
        let is_served =
            |answer: &Answer| answer.view.content.is_found() && answer.asked_at() >= self.reactions.gesture_at;
        let is_searching =
            (self.reactions.is_fresh(now) && !answers.iter().any(is_served)) || answers.iter().any(is_unfound);
        let mut changes = Changes::of(&std::mem::take(&mut self.batches), is_searching);
        for root in std::mem::take(&mut changes.shadow_roots) {
            self.observe(root);
        }
        self.follow(answers, &mut changes);
        let mut shows_news =
            answers.iter().any(|answer| answer.view.content.is_painting() || answer.view.reasoning.is_painting());
        if is_searching {
            shows_news |= self.reactions.note(&changes, now);
            self.skeletons.note(&self.roots, now);
        }
        if shows_news && !self.frames.await_paint() {
            self.painted(answers);
        }
        if is_searching && self.reactions.wants_frame(now) {
            self.frames.request();
        }
        self.expect_paint(answers, now);
    }

    /// Each edit goes to one text, and the better evidence goes first: a text that continues in its
    /// own place, then reasoning that goes on elsewhere (it often drafts the answer's very words),
    /// then beginnings, and last an answer that goes on in a new place.
    fn follow(&mut self, answers: &mut [Answer], changes: &mut Changes) {
        for Answer { view, .. } in answers.iter_mut() {
            view.content.follow(changes, &view.target, true, true);
            view.reasoning.follow(changes, &JsValue::UNDEFINED, true, false);
            view.reasoning.follow(changes, &JsValue::UNDEFINED, false, false);
        }
        let echo = self.reactions.expected_echo();
        for answer in answers.iter_mut() {
            let (since, view) = (answer.asked_at(), &mut answer.view);
            if let Some((text, line)) = view.content.search(changes, &view.target, &echo).zip(view.content.first_line) {
                view.element_timing = ElementTiming::request(&text);
                view.shift_px = self.skeletons.shift_px(&text, &line, since, &view.target);
            }
            // The thinking panel may lie outside the target.
            view.reasoning.search(changes, &JsValue::UNDEFINED, &echo);
        }
        for Answer { view, .. } in answers {
            view.content.follow(changes, &view.target, false, true);
        }
    }

    fn painted(&mut self, answers: &mut [Answer]) {
        let now = now();
        self.reactions.painted(now);
        for answer in answers {
            if answer.view.content.painted(now) | answer.view.reasoning.painted(now) {
                answer.quiet_ms = 0.0;
            }
        }
    }
}
