//! Follows one text, the answer or its reasoning, onto the page.

use js_sys::JsString;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::Node;

use super::changes::{Changes, Edit};
use super::dom::{self, excerpt, text_of};
use super::layout::{self, Area};
use super::shown::Shown;
use super::track::{Found, Keys, Tail, Track};

/// How many edits of a frame are tried as the text's next part.
const MAX_TRIED: usize = 24;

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
    node: Node,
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
    /// Where it began to show.
    pub first_line: Option<Area>,
    /// The node in which it was last seen, and what the app changed to put it there.
    pub node: Option<Node>,
    scope: Option<Node>,
    sightings: Vec<Sighting>,
    /// The reading time of what the frame under way adds.
    painting_ms: Option<f64>,
}

impl Follower {
    #[inline]
    pub fn arrive(&mut self, at: f64, text: &str) {
        if self.blinded_by.is_none() {
            self.track.push(text);
            self.shown.waiting_since = self.shown.waiting_since.or(Some(at)).filter(|_| self.is_waiting());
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
        self.first_line.is_some()
    }

    pub fn is_mostly_unseen(&self) -> bool {
        self.track.is_mostly_unseen()
    }

    pub fn wants_frame(&self, now: f64) -> bool {
        self.shown.waiting_since.is_some_and(|since| now - since < EAGER_MS[usize::from(self.is_found())])
    }

    /// Looks for the text's next part: among the edits in its own place, or among the others.
    /// `may_skip` allows a long match further on, as after a part that the app does not render.
    pub fn follow(&mut self, changes: &mut Changes, target: &JsValue, in_own_place: bool, may_skip: bool) {
        if !self.is_found() || !self.is_waiting() || self.painting_ms.is_some() {
            return;
        }
        for edit in changes.edits.iter_mut().filter(|edit| !edit.is_taken).take(MAX_TRIED) {
            let is_own = self.scope.as_ref() == Some(&edit.scope) || self.node.as_ref() == Some(&edit.node);
            let is_believable =
                |found: &Found| (found.is_long && may_skip) || (found.is_next && (is_own || found.is_sure));
            if is_own == in_own_place
                && let Some(found) = self.find(&edit.node, changes.growth).filter(is_believable)
                && (is_own
                    || (dom::is_within(&edit.node, target) && layout::visible_area(&edit.node, 0, false).is_some()))
            {
                edit.is_taken = true;
                (self.node, self.scope) = (Some(edit.node.clone()), Some(edit.scope.clone()));
                return self.painting_ms = Some(self.track.show(found.end));
            }
        }
    }

    /// Looks for the text's beginning. Returns the node that shows it, in the frame that first does.
    /// `prompt` is a text that is about to be echoed.
    pub fn search(&mut self, changes: &mut Changes, target: &JsValue, prompt: &JsValue) -> Option<Node> {
        if self.is_found() || !self.is_waiting() {
            return None;
        }
        // A hidden copy that is replaced by the same text may have been revealed that way.
        let was_hidden = self.sightings.iter().any(|sighting| !sighting.node.is_connected());
        self.sightings.retain(|sighting| sighting.node.is_connected());
        let mut echoes = u8::from(prompt.is_truthy());
        // Oldest first: an echo comes before the answer, and the beginning before the rest.
        for index in (0..changes.edits.len()).rev() {
            let edit = &changes.edits[index];
            let text = text_of(&edit.node);
            if echoes > 0 && JsValue::from(text.trim()) == *prompt {
                echoes = 0;
            } else if !edit.is_taken
                && let Some(sighting) = self.sight(edit, &text, index < MAX_TRIED, changes.growth)
                && dom::is_within(&edit.node, target)
                && (changes.is_new(&text) || was_hidden)
            {
                self.remember(sighting);
                self.scope = Some(edit.scope.clone());
                changes.edits[index].is_taken = true;
                // Two answers can begin alike. Unless this copy is hidden, leave the next to the other.
                if self.track.waiting() == self.sightings.last().map_or(0, |sighting| sighting.end)
                    && self.visible().next().is_some()
                {
                    break;
                }
            }
        }
        let (first, area) = self.visible().next().map(|(sighting, area)| (sighting.node.clone(), area))?;
        let (furthest, end) =
            self.visible().map(|(sighting, _)| (sighting.node.clone(), sighting.end)).max_by_key(|(_, end)| *end)?;
        self.first_line = Some(layout::line_of(&first, area));
        self.node = Some(furthest);
        self.sightings.clear();
        self.painting_ms = Some(self.track.show(end));
        Some(first)
    }

    /// The frame is on the screen. Returns whether it added any of this text.
    pub fn painted(&mut self, at: f64) -> bool {
        self.painting_ms.take().map(|reading_ms| self.shown.frame(at, reading_ms, self.is_waiting())).is_some()
    }

    pub fn is_painting(&self) -> bool {
        self.painting_ms.is_some()
    }

    fn visible(&self) -> impl Iterator<Item = (&Sighting, Area)> {
        self.sightings
            .iter()
            .filter_map(|sighting| Some((sighting, layout::visible_area(&sighting.node, sighting.offset, true)?)))
    }

    fn remember(&mut self, sighting: Sighting) {
        if let Some(known) = self.sightings.iter_mut().find(|known| known.node == sighting.node) {
            return known.end = sighting.end;
        }
        self.sightings.truncate(MAX_SIGHTINGS - 1);
        self.sightings.push(sighting);
    }

    /// The text may start with the node, after what the node held before, or after a label such as
    /// "Assistant:". Failing that, a long stretch of it will do: its start may not be rendered.
    fn sight(&self, edit: &Edit, text: &JsString, is_recent: bool, growth: f64) -> Option<Sighting> {
        let after_old = Some(edit.old.unchecked_ref::<JsString>()).filter(|_| edit.old.is_string()).and_then(|old| {
            let (length, kept) = (old.length(), text.substring(0, old.length()));
            let ends_a_word =
                !excerpt(old, length.saturating_sub(1), length).bytes().any(|byte| byte.is_ascii_alphanumeric());
            (kept == *old && ends_a_word).then_some(length)
        });
        let after_label = u32::try_from(text.substring(0, 24).index_of(":", 0)).ok().map(|colon| colon + 1);
        let beginning = [Some(0), after_old, after_label].into_iter().flatten().find_map(|offset| {
            Some((offset, self.track.begins_with(&Keys::of(&excerpt(text, offset, offset + EXCERPT)))?))
        });
        let found = if is_recent || beginning.is_some() { self.find(&edit.node, growth) } else { None };
        let stretch = found.filter(|found| found.is_long || beginning.is_some()).map(|found| found.end);
        let (offset, end) = beginning.or(stretch.map(|end| (0, end)))?;
        Some(Sighting { node: edit.node.clone(), offset, end: end.max(stretch.unwrap_or(0)) })
    }

    fn find(&self, node: &Node, growth: f64) -> Option<Found> {
        let text = text_of(node);
        let own = excerpt(&text, text.length().saturating_sub(EXCERPT), u32::MAX);
        let own_keys = Keys::of(&own).len();
        if own_keys == 0 {
            return None;
        }
        let mut keys =
            Keys::of(&if text.length() < EXCERPT / 2 { dom::text_before(node, EXCERPT / 2) } else { String::new() });
        keys.push(&own);
        self.track.find(&Tail { keys, own: own_keys, growth })
    }
}
