//! Watches the page for answers. The kit knows how an answer begins, so it recognises that text
//! wherever it appears. Changes are only gathered as they happen; they are looked at once a frame.

mod follower;
mod frames;
mod page;
mod reactions;
mod shown;
mod skeletons;
mod track;
mod view;

pub use page::Likeness;
pub use view::View;
use wasm_bindgen::JsValue;

use crate::answer::Answer;
use crate::platform::handles::Observer;
use crate::platform::js::{self, Js};
use crate::platform::{global, now};
use frames::Frames;
use page::Changes;
use reactions::Reactions;
use skeletons::Skeletons;

/// The most mutation records that wait for a frame. A hidden page has no frames.
const MAX_RECORDS: f64 = 500.0;

/// The most nodes that are looked at in a frame: while an answer is sought, and once its end is all
/// that matters.
const MAX_NODES: [u32; 2] = [1_000, 100];

/// The most shadow roots that are watched, and elements that are searched for them.
const MAX_ROOTS: usize = 500;
const MAX_SEARCHED: u32 = 20_000;

const OBSERVED: &str = r#"{"subtree":true,"childList":true,"characterDataOldValue":true,"attributeFilter":["class","style","hidden","open"]}"#;

pub struct Screen {
    mutations: Observer,
    records: JsValue,
    /// The document and the shadow roots that are observed.
    roots: Vec<JsValue>,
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
        let document = Some(global("document")).filter(JsValue::is_truthy)?;
        let mut screen = Self {
            mutations: Observer::new("MutationObserver", |engine, batch| {
                engine
                    .screen()
                    .into_iter()
                    .for_each(|(screen, _)| screen.gather(batch));
            }),
            records: js::array(&[]),
            roots: Vec::new(),
            awaits_search: None,
            frames: Frames::new(
                |engine, _| {
                    engine
                        .screen()
                        .into_iter()
                        .for_each(|(screen, answers)| screen.look(answers))
                },
                |engine, _| {
                    engine
                        .screen()
                        .into_iter()
                        .for_each(|(screen, answers)| screen.painted(answers))
                },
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
            self.observe(root.clone());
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
        let wants_frame = |answer: &Answer| {
            answer.view.content.wants_frame(now) || answer.view.reasoning.wants_frame(now)
        };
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
        self.records = self
            .records
            .invoke("concat", &[batch])
            .invoke("slice", &[&(-MAX_RECORDS).into()]);
        self.frames.request();
    }

    /// A mutation observer does not see into shadow roots by itself.
    fn observe(&mut self, root: JsValue) {
        if self.roots.len() < MAX_ROOTS && !self.roots.contains(&root) {
            self.mutations.observe(&[&root, &js::parse(OBSERVED)]);
            self.roots.push(root);
        }
    }

    /// Runs after a frame's layout, and finds out what the frame is about to show.
    fn look(&mut self, answers: &mut [Answer]) {
        self.frames.disarm();
        let now = now();
        if self.awaits_search == Some(true) {
            self.awaits_search = Some(false);
            js::items(&page::find_roots(MAX_SEARCHED)).for_each(|root| self.observe(root));
        }
        let is_unfound =
            |answer: &Answer| answer.needs_watching(now) && !answer.view.content.is_found();
        let is_served = |answer: &Answer| {
            answer.view.content.is_found() && answer.asked_at() >= self.reactions.gesture_at
        };
        let is_searching = (self.reactions.is_fresh(now) && !answers.iter().any(is_served))
            || answers.iter().any(is_unfound);
        let (records, max_nodes) = (
            std::mem::replace(&mut self.records, js::array(&[])),
            MAX_NODES[usize::from(!is_searching)],
        );
        let changes = Changes::of(&records, max_nodes, &JsValue::UNDEFINED);
        js::items(&changes.all.field("roots")).for_each(|root| self.observe(root));
        // Answers side by side, each with its own target, may show the very same text.
        let (count, targets) = (answers.len(), js::array(&[]));
        for answer in answers.iter() {
            targets.invoke("push", &[&answer.view.target]);
        }
        for group in answers.chunk_by_mut(|a, b| a.view.target == b.view.target) {
            let own = group.first().filter(|_| group.len() < count);
            let own = own.map(|first| {
                Changes::of(
                    &records,
                    max_nodes,
                    &page::concerning(&first.view.target, &targets),
                )
            });
            self.follow(group, own.as_ref().unwrap_or(&changes));
        }
        let mut shows_news = answers
            .iter()
            .any(|answer| answer.view.content.is_painting() || answer.view.reasoning.is_painting());
        if is_searching {
            shows_news |= self.reactions.note(&changes, now);
            self.roots
                .iter()
                .for_each(|root| self.skeletons.note(root, now));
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
    fn follow(&mut self, answers: &mut [Answer], changes: &Changes) {
        for Answer { view, .. } in answers.iter_mut() {
            view.content.follow(changes, &view.target, true, true);
            view.reasoning
                .follow(changes, &JsValue::UNDEFINED, true, false);
            view.reasoning
                .follow(changes, &JsValue::UNDEFINED, false, false);
        }
        let echo = self.reactions.expected_echo();
        for answer in answers.iter_mut() {
            let (since, view) = (answer.asked_at(), &mut answer.view);
            if let Some(text) = view.content.search(changes, &view.target, echo) {
                view.presentation = page::time_presentation(&text);
                view.shift_px = self
                    .skeletons
                    .shift_px(&view.content.start, since, &view.target);
            }
            // The thinking panel may lie outside the target.
            view.reasoning.search(changes, &JsValue::UNDEFINED, echo);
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
