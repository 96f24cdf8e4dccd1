//! Watches the page for answers. Where the kit has read an answer, it recognises that text wherever it
//! appears. Where it has not, it notes all text that grows. Changes are only gathered as they happen,
//! and are looked at once a frame.

mod changes;
mod departures;
mod follower;
mod frames;
mod page;
mod passages;
mod question;
mod reactions;
mod skeletons;
mod view;

use std::rc::Rc;

use changes::{ChangeObserver, Changes, observe_changes};
use departures::Departures;
pub use follower::Follower;
use follower::{Scope, Skip};
pub use frames::FrameCallbacks;
use frames::Frames;
use js_sys::{Array, Function};
pub use page::Target;
pub use passages::Passages;
pub use question::{GestureEvent, Question, intent_of};
pub use reactions::Reactions;
use skeletons::{SKELETON, Skeletons};
pub use view::View;

use crate::browser::{document, now};

/// The most nodes that are looked at in a frame before an answer's first text has been found.
const MAX_NODES_WHILE_SEEKING: u32 = 1_000;

/// The most nodes that are looked at in later frames, when only the answer's end matters.
const MAX_NODES: u32 = 100;

/// After a search for shadow roots, the next one waits this many times as long as the search took.
const ROOT_SEARCH_COOLDOWN_FACTOR: f64 = 10.0;

/// What the page is watched for.
pub struct Watched<'a> {
    /// The answers that the kit reads, oldest first.
    pub views: Vec<&'a mut View>,
    /// The texts of a turn whose answer may be in no known format.
    pub passages: Option<&'a mut Passages>,
}

pub struct Screen {
    pub departures: Departures,
    pub skeletons: Skeletons,
    observer: ChangeObserver,
    /// The earliest time for the next search for shadow roots, or `None` before the first search.
    root_search_cooldown_until: Option<f64>,
    is_root_search_due: bool,
    frames: Frames,
    pub reactions: Reactions,
}

impl Screen {
    /// Returns `None` in a worker. `on_change` must call [`Self::request_frame`], and the callbacks of
    /// a frame must call the methods of the same names.
    pub fn new(on_change: &Function, callbacks: FrameCallbacks) -> Option<Self> {
        Some(Self {
            frames: Frames::new(document()?, callbacks)?,
            departures: Departures::default(),
            skeletons: Skeletons::default(),
            observer: observe_changes(on_change),
            root_search_cooldown_until: None,
            is_root_search_due: false,
            reactions: Reactions::new(now()),
        })
    }

    /// Starts to watch for reactions to a gesture, just before the app handles it.
    pub fn gesture(&mut self, question: &Rc<Question>) {
        self.watch_from(question.asked_at);
        self.observer.observe_around(&question.control);
        self.departures.add(question.clone());
        self.reactions.gesture(question.clone());
    }

    /// Starts to watch for an answer that was asked for at this time.
    pub fn watch_from(&mut self, at: f64) {
        self.reactions.watch_from(at);
        self.frames.request();
    }

    /// Forgets the reactions before `at`, because nobody waits for anything that was asked for earlier.
    pub fn forget_before(&mut self, at: f64) {
        self.reactions.forget_before(at);
    }

    /// Whether a target is on the page.
    pub fn has(&self, target: &Target) -> bool {
        self.observer.has(target)
    }

    pub fn is_frame_requested(&self) -> bool {
        self.frames.is_requested()
    }

    pub fn request_frame(&mut self) {
        self.frames.request();
    }

    /// Runs at the start of a frame. Until the first paint, the frame is looked at after its layout,
    /// which is exact. Later frames are looked at here, which costs a third as much, and is a frame
    /// late only for an app that renders in its own animation frames.
    pub fn at_start(&mut self, mut watched: Watched) {
        let now = now();
        if let Some(painted_at) = self.frames.start(now) {
            self.painted(&mut watched, painted_at);
        }
        if self.is_seeking(&watched, now) {
            self.frames.arm();
        } else {
            self.look(&mut watched, now);
            self.painted(&mut watched, now);
        }
    }

    pub fn after_layout(&mut self, mut watched: Watched) {
        self.frames.disarm();
        let now = now();
        let shows_a_reaction = self.look(&mut watched, now);
        let is_painting =
            |view: &&mut View| view.content.is_painting() || view.reasoning.is_painting();
        let shows_text = watched.views.iter().any(is_painting)
            || watched.passages.is_some_and(|it| it.is_painting());
        if shows_a_reaction || shows_text {
            self.frames.await_paint(now);
        }
    }

    pub fn after_paint(&mut self, mut watched: Watched) {
        self.painted(&mut watched, now());
    }

    /// Whether something that was asked for has shown no text yet.
    fn is_seeking(&self, watched: &Watched, now: f64) -> bool {
        let gesture_at = self.reactions.gesture_at();
        let answers_the_gesture =
            |view: &&mut View| view.content.is_found() && view.asked_at >= gesture_at;
        let passages = watched.passages.as_deref();
        let has_found_passage = passages.is_some_and(Passages::shows_an_answer);
        let is_unanswered = !has_found_passage && !watched.views.iter().any(answers_the_gesture);
        let has_unanswered_gesture = is_unanswered && self.reactions.is_fresh(now);
        let seeks_a_passage = !has_found_passage && passages.is_some_and(|it| !it.is_noisy());
        // A stream in an unknown format has a view too, which never gets any text.
        let awaits_first_text = |view: &&mut View| {
            !view.content.is_found() && (passages.is_none() || view.is_waiting())
        };
        has_unanswered_gesture || seeks_a_passage || watched.views.iter().any(awaits_first_text)
    }

    /// Finds out what the frame is about to show. Returns whether that includes a new reaction.
    fn look(&mut self, watched: &mut Watched, now: f64) -> bool {
        let is_seeking = self.is_seeking(watched, now);
        let is_asked = watched.passages.is_some() || !watched.views.is_empty();
        if is_asked && self.root_search_cooldown_until.is_none() {
            self.search_for_roots();
        }
        let max_nodes = if is_seeking {
            MAX_NODES_WHILE_SEEKING
        } else {
            MAX_NODES
        };
        self.observer.begin_frame();
        let changes = self.observer.changes(max_nodes, None);
        // The answer's shadow root may be among the nodes that were passed over.
        self.is_root_search_due = is_seeking && (self.is_root_search_due || changes.is_cut());
        let has_cooled_down = self.root_search_cooldown_until.is_none_or(|at| at <= now);
        if self.is_root_search_due && has_cooled_down {
            self.search_for_roots();
        }
        if let Some(passages) = &mut watched.passages {
            passages.note(&changes);
        }
        self.follow_by_target(&mut watched.views, &changes, max_nodes);
        let mut shows_a_reaction = false;
        if is_seeking {
            shows_a_reaction = self.reactions.note(&changes, now);
            self.skeletons.note(self.observer.find_all(SKELETON), now);
        }
        self.departures.look(now);
        if self.is_root_search_due
            || (is_seeking && self.reactions.wants_frame(now))
            || watched.views.iter().any(|view| view.wants_frame(now))
            || watched
                .passages
                .as_ref()
                .is_some_and(|it| it.is_fading_in())
        {
            self.frames.request();
        }
        shows_a_reaction
    }

    fn search_for_roots(&mut self) {
        let started_at = now();
        self.observer.search_for_roots();
        let ended_at = now();
        let cooldown_ms = ROOT_SEARCH_COOLDOWN_FACTOR * (ended_at - started_at);
        self.root_search_cooldown_until = Some(ended_at + cooldown_ms);
        self.is_root_search_due = false;
    }

    /// Follows each answer only in the changes that concern its target. Answers side by side, each with
    /// its own target, may show the very same text.
    fn follow_by_target(&mut self, views: &mut [&mut View], changes: &Changes, max_nodes: u32) {
        if views.iter().all(|view| view.target == views[0].target) {
            self.follow(views, changes);
            return;
        }
        let targets: Array = views.iter().filter_map(|it| it.target.as_ref()).collect();
        for group in views.chunk_by_mut(|a, b| a.target == b.target) {
            let concerns = page::concerning(group[0].target.as_ref(), &targets);
            self.follow(group, &self.observer.changes(max_nodes, Some(&concerns)));
        }
    }

    /// Gives each edit to one text, in order of the evidence. First comes a text that continues in its
    /// own place, then reasoning that goes on elsewhere (it often drafts the answer's very words), then
    /// beginnings, and last an answer that goes on in a new place.
    fn follow(&mut self, views: &mut [&mut View], changes: &Changes) {
        for view in views.iter_mut() {
            let target = view.target.as_ref();
            view.content
                .follow(changes, target, Scope::Own, Skip::Allowed);
            // The thinking panel may lie outside the target.
            for scope in [Scope::Own, Scope::Elsewhere] {
                view.reasoning.follow(changes, None, scope, Skip::Forbidden);
            }
        }
        let echo = self.reactions.expected_echo();
        for view in views.iter_mut() {
            let target = view.target.as_ref();
            let has_begun = view.content.is_found();
            if let Some(text) = view.content.search(changes, target, echo)
                && let Some(location) = &view.content.location
            {
                // Element Timing reports a text that fades in only when the fade is over.
                if !view.content.fades_in {
                    view.presentation = page::time_presentation(&text);
                }
                view.shift_px = self.skeletons.claim(location, view.asked_at, target);
                view.note_place();
            }
            if !has_begun {
                view.reasoning.search(changes, None, echo);
            }
        }
        for view in views {
            let target = view.target.as_ref();
            view.content
                .follow(changes, target, Scope::Elsewhere, Skip::Allowed);
            // The first letter of an answer's next paragraph may also be that of reasoning that is not shown.
            if view.content.is_found() {
                view.reasoning.search(changes, None, echo);
            }
        }
    }

    fn painted(&mut self, watched: &mut Watched, at: f64) {
        self.reactions.painted(at);
        for view in &mut watched.views {
            view.content.painted(at);
            view.reasoning.painted(at);
        }
        if let Some(passages) = &mut watched.passages {
            passages.painted(at);
        }
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        self.observer.disconnect();
    }
}
