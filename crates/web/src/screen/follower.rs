//! Follows one text, the answer or its reasoning, onto the page.

use js_sys::JsString;
use wasm_bindgen::{JsCast, JsValue};

use super::page::{self, Changes, Edit, excerpt};
use super::shown::Shown;
use super::track::{Found, Keys, Tail, Track};

/// How many edits of a frame are tried as the text's next part.
const MAX_TRIED: u32 = 24;

/// How many places are remembered where the text is, but cannot be seen.
const MAX_SIGHTINGS: usize = 8;

/// How much of a node's text is read at either end.
const EXCERPT: u32 = 64;

/// How long each frame is looked at while text waits, before and after its first paint. Later, only
/// frames that follow a change are, which is a frame late for an app that renders in its own
/// animation frame callback.
const EAGER_MS: [f64; 2] = [3_000.0, 500.0];

/// The text, found on the page.
struct Sighting {
    node: JsValue,
    offset: u32,
    /// How far the text goes there.
    end: usize,
}

#[derive(Default)]
pub struct Follower {
    track: Track,
    pub shown: Shown,
    /// Why the text is followed no further.
    pub blinded_by: Option<&'static str>,
    is_found: bool,
    /// Where it began to show.
    pub start: JsValue,
    /// The node in which it was last seen, and what the app changed to put it there.
    pub node: JsValue,
    scope: JsValue,
    sightings: Vec<Sighting>,
    /// The reading time of what the frame under way adds.
    painting_ms: Option<f64>,
}

impl Follower {
    #[inline]
    pub fn arrive(&mut self, at: f64, text: &str) {
        if self.blinded_by.is_none() {
            self.track.push(text);
            self.shown.waiting_since = self
                .shown
                .waiting_since
                .or(Some(at))
                .filter(|_| self.is_waiting());
            if self.track.is_full() && self.is_found() {
                self.blind("too_much_waiting");
            }
        }
    }

    pub fn blind(&mut self, reason: &'static str) {
        self.blinded_by.get_or_insert(reason);
        self.track = Track::default();
        self.shown.waiting_since = None;
    }

    pub fn is_waiting(&self) -> bool {
        self.track.waiting() > 0
    }

    pub fn is_found(&self) -> bool {
        self.is_found
    }

    pub fn is_mostly_unseen(&self) -> bool {
        self.track.is_mostly_unseen()
    }

    pub fn wants_frame(&self, now: f64) -> bool {
        self.shown
            .waiting_since
            .is_some_and(|since| now - since < EAGER_MS[usize::from(self.is_found())])
    }

    /// Looks for the text's next part: among the edits in its own place, or among the others.
    /// `may_skip` allows a long match further on, as after a part that the app does not render.
    pub fn follow(
        &mut self,
        changes: &Changes,
        target: &JsValue,
        in_own_place: bool,
        may_skip: bool,
    ) {
        if !self.is_found || !self.is_waiting() {
            return;
        }
        // One frame can finish a paragraph and add the next ones, which are the later edits.
        let growth = if self.is_painting() {
            0.0
        } else {
            changes.growth
        };
        for index in 0..changes.len().min(MAX_TRIED) {
            let Some(edit) = changes.edit(index) else {
                if self.is_painting() {
                    return;
                }
                continue;
            };
            let is_own = self.scope == edit.scope || self.node == edit.node;
            let is_believable = |found: &Found| {
                (found.is_long && may_skip) || (found.is_next && (is_own || found.is_sure))
            };
            if is_own == in_own_place
                && let Some(found) = self.find(&edit, growth).filter(is_believable)
                && (is_own
                    || (page::is_within(&edit.node, target)
                        && page::visible_area(&edit.node, 0, false).is_truthy()))
            {
                changes.take(index);
                (self.node, self.scope) = (edit.node, edit.scope);
                return self.painting_ms =
                    Some(self.painting_ms.unwrap_or(0.0) + self.track.show(found.end));
            }
        }
    }

    /// Looks for the text's beginning. Returns the node that shows it, in the frame that first does.
    /// `echo` is a prompt that the page is about to repeat.
    pub fn search(
        &mut self,
        changes: &Changes,
        target: &JsValue,
        mut echo: Option<&JsValue>,
    ) -> Option<JsValue> {
        if self.is_found || !self.is_waiting() {
            return None;
        }
        // A hidden copy that is replaced by the same text may have been revealed that way.
        let was_hidden = self
            .sightings
            .iter()
            .any(|sighting| !page::is_connected(&sighting.node));
        // Oldest first: an echo comes before the answer, and the beginning before the rest.
        for index in (0..changes.len()).rev() {
            let Some(edit) = changes.edit(index) else {
                continue;
            };
            if echo.is_some_and(|prompt| JsValue::from(edit.text.trim()) == *prompt) {
                echo = None;
            } else if let Some((offset, end)) = self.sight(&edit, index < MAX_TRIED, changes.growth)
                && page::is_within(&edit.node, target)
                && (was_hidden || changes.is_new(&edit.text))
            {
                changes.take(index);
                // Two answers can begin alike. Unless this copy is hidden, the next is the other's.
                let is_done = end == self.track.waiting()
                    && page::visible_area(&edit.node, offset, true).is_truthy();
                self.scope = edit.scope;
                self.remember(Sighting {
                    node: edit.node,
                    offset,
                    end,
                });
                if is_done {
                    break;
                }
            }
        }
        let (mut first, mut furthest) = (None, 0);
        for Sighting { node, offset, end } in &self.sightings {
            let area = page::visible_area(node, *offset, true);
            if area.is_truthy() && *end > furthest {
                if first.is_none() {
                    (first, self.start) = (Some(node.clone()), page::start_of_text(node, &area));
                }
                (furthest, self.node) = (*end, node.clone());
            }
        }
        if first.is_some() {
            self.sightings.clear();
            (self.is_found, self.painting_ms) = (true, Some(self.track.show(furthest)));
        }
        first
    }

    /// The frame is on the screen. Returns whether it added any of this text.
    pub fn painted(&mut self, at: f64) -> bool {
        self.painting_ms
            .take()
            .map(|reading_ms| self.shown.frame(at, reading_ms, self.is_waiting()))
            .is_some()
    }

    pub fn is_painting(&self) -> bool {
        self.painting_ms.is_some()
    }

    fn remember(&mut self, sighting: Sighting) {
        let is_full = self.sightings.len() >= MAX_SIGHTINGS;
        let is_stale =
            |known: &Sighting| known.node == sighting.node || !page::is_connected(&known.node);
        let index = self
            .sightings
            .iter()
            .position(is_stale)
            .or(is_full.then_some(MAX_SIGHTINGS - 1));
        match index.and_then(|index| self.sightings.get_mut(index)) {
            Some(known) => *known = sighting,
            None => self.sightings.push(sighting),
        }
    }

    /// Where in an edit the text begins, and how far it goes. It may start with the node, after what
    /// the node held before, or after a label such as "Assistant:". Failing that, a long stretch of
    /// it will do: its start may not be rendered.
    fn sight(&self, edit: &Edit, is_recent: bool, growth: f64) -> Option<(u32, usize)> {
        let old = Some(edit.old.unchecked_ref::<JsString>()).filter(|_| edit.old.is_string());
        let after_old = old.map_or(0, |old| {
            let length = old.length();
            let ends_a_word = !excerpt(old, length.saturating_sub(1), length)
                .bytes()
                .any(|byte| byte.is_ascii_alphanumeric());
            if ends_a_word && JsValue::from(edit.text.substring(0, length)) == edit.old {
                length
            } else {
                0
            }
        });
        let after_label = (edit.text.substring(0, 24).index_of(":", 0) + 1) as u32;
        let beginning = [0, after_old, after_label].iter().find_map(|&offset| {
            Some((
                offset,
                self.track.begins_with(&Keys::of(&excerpt(
                    &edit.text,
                    offset,
                    offset + EXCERPT,
                )))?,
            ))
        });
        let found = if is_recent || beginning.is_some() {
            self.find(edit, growth)
        } else {
            None
        };
        match (beginning, found) {
            (Some((offset, end)), Some(found)) => Some((offset, end.max(found.end))),
            (None, Some(found)) if found.is_long => Some((0, found.end)),
            _ => beginning,
        }
    }

    fn find(&self, edit: &Edit, growth: f64) -> Option<Found> {
        let length = edit.text.length();
        let own = excerpt(&edit.text, length.saturating_sub(EXCERPT), length);
        let own_keys = Some(Keys::of(&own).len()).filter(|&count| count > 0)?;
        let context = page::text_before(
            &edit.node,
            if length < EXCERPT / 2 { EXCERPT / 2 } else { 0 },
        );
        let mut keys = Keys::of(&excerpt(&context, 0, context.length()));
        keys.push(&own);
        self.track.find(&Tail {
            keys,
            own: own_keys,
            growth,
        })
    }
}
