//! Follows a text that the kit has read, either the answer or its reasoning, as it appears on the page.

use js_sys::JsString;
use web_sys::Node;

use super::changes::{Changes, Edit};
use super::page::{self, Area, Legibility, Target, excerpt};
use crate::text::{JsonValues, Keys, MAX_LABEL, PaintLog, Tail, TailMatch, Track};

/// How many edits of a frame are tried as the text's next part.
const MAX_TRIED: usize = 24;

/// The most nodes that are remembered in which the text has been found but cannot be read yet.
const MAX_SIGHTINGS: usize = 8;

/// How much of a node's text is read at either end, and how much is searched for a value of JSON.
const EXCERPT: u32 = 64;
const CARD_EXCERPT: u32 = 256;

/// Every frame is looked at for this long while text waits for its first paint, and while it fades in.
/// After that, only the frames that follow a change are looked at.
const EAGER_MS: f64 = 3_000.0;
const MAX_FADE_MS: f64 = 15_000.0;

/// Where a text is looked for, from the best evidence to the weakest.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    /// The node or the container in which the text was last seen.
    Own,
    Elsewhere,
}

/// Whether a text may go on after a part that the app does not render.
#[derive(Clone, Copy, PartialEq)]
pub enum Skip {
    Allowed,
    Forbidden,
}

/// Where a text showed.
#[derive(Clone)]
pub struct TextLocation {
    /// The corner at which the text began.
    pub start: Area,
    /// The node in which the text was last seen.
    pub node: Node,
}

/// A node that holds the text, but may not be visible.
struct Sighting {
    node: Node,
    offset: u32,
    /// The position in the track up to which the node holds the text.
    end: usize,
}

#[derive(Default)]
pub struct Follower {
    pub paints: PaintLog,
    /// Where the text is on the page, once it has been seen.
    pub location: Option<TextLocation>,
    /// Why the text is followed no further.
    pub stopped_by: Option<&'static str>,
    /// True if the text is JSON, and the page shows only its values.
    pub is_drawn_as_cards: bool,
    /// True if one of the text's words has faded in, so that the others probably do too.
    pub fades_in: bool,
    track: Track,
    values: JsonValues,
    /// What the app last changed to put the text on the page.
    scope: Option<Node>,
    sightings: Vec<Sighting>,
    is_faint: bool,
    /// How long it takes to read the text that the current frame adds.
    painting_ms: Option<f64>,
    /// How long after that frame its text begins to fade in.
    fade_delay_ms: f64,
}

impl Follower {
    /// Creates a follower for a text whose paints the search on the screen has already found.
    pub fn finished(paints: PaintLog, location: Option<TextLocation>) -> Self {
        Self {
            paints,
            location,
            ..Self::default()
        }
    }

    #[inline]
    pub fn arrive(&mut self, at: f64, text: &str) {
        if self.stopped_by.is_some() {
            return;
        }
        self.track.push(text);
        self.values.push(text);
        if self.is_waiting() {
            self.paints.waiting_since.get_or_insert(at);
        } else {
            self.paints.waiting_since = None;
        }
        if self.track.is_full() && self.is_found() {
            self.stop("too_much_waiting");
        }
    }

    pub fn stop(&mut self, reason: &'static str) {
        self.stopped_by.get_or_insert(reason);
        self.track = Track::default();
        self.paints.waiting_since = None;
    }

    pub fn is_waiting(&self) -> bool {
        self.track.waiting() > 0
    }

    pub fn is_found(&self) -> bool {
        self.location.is_some()
    }

    pub fn is_mostly_unseen(&self) -> bool {
        self.track.is_mostly_unseen()
    }

    pub fn is_barely_shown(&self) -> bool {
        self.track.is_barely_shown() && self.is_waiting() && !self.is_drawn_as_cards
    }

    pub fn is_painting(&self) -> bool {
        self.painting_ms.is_some()
    }

    /// Whether the text is on the page, and may yet become readable.
    pub fn is_fading_in(&self, now: f64) -> bool {
        self.is_faint && self.has_waited_less_than(MAX_FADE_MS, now)
    }

    pub fn wants_frame(&self, now: f64) -> bool {
        !self.is_found() && (self.has_waited_less_than(EAGER_MS, now) || self.is_fading_in(now))
    }

    /// Looks for the text's next part.
    pub fn follow(&mut self, changes: &Changes, target: Option<&Target>, scope: Scope, skip: Skip) {
        let Some(location) = &self.location else {
            return;
        };
        if self.is_drawn_as_cards {
            self.follow_cards(changes, target);
            return;
        }
        if !self.is_waiting() {
            return;
        }
        // One frame can finish a paragraph and add the next ones, which are the later edits.
        let growth = match self.painting_ms {
            Some(_) => 0.0,
            None => changes.growth(),
        };
        for edit in changes.edits().take(MAX_TRIED) {
            if edit.is_taken() {
                if self.is_painting() {
                    return;
                }
                continue;
            }
            let node = edit.node();
            let is_own = *node == location.node || self.scope == Some(edit.scope());
            if is_own != (scope == Scope::Own) {
                continue;
            }
            let Some(found) = self.find(&edit, growth) else {
                continue;
            };
            let is_believable = (found.is_long && skip == Skip::Allowed)
                || (found.is_next && (is_own || found.is_likely));
            let is_in_place =
                || page::is_in_target(&node, target) && page::area_of(&node, 0).is_some();
            if is_believable && (is_own || is_in_place()) {
                self.go_on_in(&edit, found.end);
                return;
            }
        }
    }

    /// Looks for the text's beginning. Returns the node that shows it, in the frame that first does.
    /// `echo` is a question that the page is about to repeat.
    pub fn search(
        &mut self,
        changes: &Changes,
        target: Option<&Target>,
        mut echo: Option<&JsString>,
    ) -> Option<Node> {
        if self.is_found() || !self.is_waiting() {
            return None;
        }
        // An app may reveal a hidden text by replacing it with a visible copy. That copy does not count
        // as new.
        let was_hidden = self.sightings.iter().any(|it| !it.node.is_connected());
        // The oldest edit goes first: an echo comes before the answer, and the beginning before the
        // rest.
        for (age, edit) in changes.edits().enumerate().rev() {
            let node = edit.node();
            if edit.is_taken() {
                continue;
            }
            if echo.is_some_and(|question| node.data().trim() == *question) {
                // Only the first copy is the echo. The answer may have the same text.
                echo = None;
                continue;
            }
            let is_eligible =
                || page::is_in_target(&node, target) && (was_hidden || changes.is_new(&edit));
            let sighting = match self.find_beginning(&edit, age, changes.growth()) {
                Some(sighting) if is_eligible() => sighting,
                None if self.values.is_json() && is_eligible() && self.shows_a_value(&edit) => {
                    self.is_drawn_as_cards = true;
                    Sighting::new(&edit, 0, self.track.waiting())
                }
                _ => continue,
            };
            edit.set_taken(true);
            // Two answers can begin alike. Unless this copy is hidden, the next copy belongs to the
            // other answer.
            let is_done = sighting.end == self.track.waiting()
                && matches!(sighting.legibility(), Legibility::Readable(_));
            self.scope = Some(edit.scope());
            self.remember(sighting);
            if is_done {
                break;
            }
        }
        self.take_readable_sightings()
    }

    /// Notes that the current frame reached the screen at this time.
    pub fn painted(&mut self, at: f64) {
        if let Some(reading_ms) = self.painting_ms.take() {
            let at = (at + self.fade_delay_ms).max(self.paints.last_at.unwrap_or(at));
            self.paints.frame(at, reading_ms);
            self.paints.waiting_since = self.is_waiting().then_some(at);
        }
    }

    fn has_waited_less_than(&self, ms: f64, now: f64) -> bool {
        let since = self.paints.waiting_since;
        since.is_some_and(|since| now - since < ms)
    }

    /// Claims an edit that shows the text up to `end`.
    fn go_on_in(&mut self, edit: &Edit, end: usize) {
        edit.set_taken(true);
        self.scope = Some(edit.scope());
        if self.fades_in || edit.is_in_new_element() {
            self.fade_delay_ms = page::fade_delay_of(&edit.node());
            self.fades_in |= self.fade_delay_ms > 0.0;
        }
        if let Some(location) = &mut self.location {
            location.node = edit.node().into();
        }
        let reading_ms = self.track.show(end);
        self.painting_ms = Some(self.painting_ms.unwrap_or(0.0) + reading_ms);
    }

    fn follow_cards(&mut self, changes: &Changes, target: Option<&Target>) {
        for edit in changes.edits().take(MAX_TRIED) {
            let is_eligible = !edit.is_taken() && changes.is_new(&edit);
            if is_eligible && page::is_in_target(&edit.node(), target) && self.shows_a_value(&edit)
            {
                self.go_on_in(&edit, usize::MAX);
            }
        }
    }

    fn shows_a_value(&mut self, edit: &Edit) -> bool {
        let node = edit.node();
        let text = excerpt(&node.data(), 0, CARD_EXCERPT);
        !page::trails_off(&node) && self.values.take_shown_in(&text)
    }

    /// Returns the first node in which the text can now be read.
    fn take_readable_sightings(&mut self) -> Option<Node> {
        let mut first = None;
        let mut furthest = 0;
        self.is_faint = false;
        for sighting in &self.sightings {
            match sighting.legibility() {
                Legibility::Readable(area) if sighting.end > furthest => {
                    let node = &sighting.node;
                    let start = match self.location.take() {
                        Some(location) => location.start,
                        None => page::start_of_text(node, &area),
                    };
                    first.get_or_insert_with(|| node.clone());
                    furthest = sighting.end;
                    self.location = Some(TextLocation {
                        start,
                        node: node.clone(),
                    });
                }
                Legibility::Faint => self.is_faint = true,
                _ => {}
            }
        }
        if let Some(first) = &first {
            self.fades_in = page::opacity_of(first) < 1.0;
            self.sightings.clear();
            self.is_faint = false;
            self.painting_ms = Some(self.track.show(furthest));
        }
        first
    }

    fn remember(&mut self, sighting: Sighting) {
        let is_stale = |old: &Sighting| old.node == sighting.node || !old.node.is_connected();
        match self.sightings.iter().position(is_stale) {
            Some(index) => self.sightings[index] = sighting,
            None => {
                self.sightings.truncate(MAX_SIGHTINGS - 1);
                self.sightings.push(sighting);
            }
        }
    }

    /// Finds where in an edit the text begins, and how far it goes. The text may start with the node,
    /// after what the node held before, or after a label such as "Assistant:". Failing that, a long
    /// match anywhere in the text is enough, because its start may not be rendered. `age` is how many
    /// later edits the frame has.
    fn find_beginning(&self, edit: &Edit, age: usize, growth: f64) -> Option<Sighting> {
        let text = edit.node().data();
        let kept = edit.kept_length();
        let last_kept = excerpt(&text, kept.saturating_sub(1), kept);
        let is_inside_a_word = last_kept.bytes().any(|byte| byte.is_ascii_alphanumeric());
        let after_old = if is_inside_a_word { 0 } else { kept };
        // Without a colon, `index_of` returns -1, and the offset is 0.
        let after_label = (text.substring(0, MAX_LABEL as u32).index_of(":", 0) + 1) as u32;
        for offset in [0, after_old, after_label] {
            let keys = Keys::of(&excerpt(&text, offset, offset + EXCERPT));
            if let Some(end) = self.track.begins_with(&keys) {
                let further = self.find(edit, growth).map_or(0, |found| found.end);
                return Some(Sighting::new(edit, offset, end.max(further)));
            }
        }
        if age >= MAX_TRIED || self.values.is_json() {
            return None;
        }
        let found = self.find(edit, growth).filter(|found| found.is_long)?;
        Some(Sighting::new(edit, 0, found.end))
    }

    fn find(&self, edit: &Edit, growth: f64) -> Option<TailMatch> {
        let node = edit.node();
        let text = node.data();
        let length = text.length();
        let own = excerpt(&text, length.saturating_sub(EXCERPT), length);
        let own_keys = Keys::of(&own).len();
        if own_keys == 0 {
            return None;
        }
        let mut keys = Keys::default();
        if length < EXCERPT / 2 {
            keys.push(&page::text_before(&node, EXCERPT / 2));
        }
        keys.push(&own);
        self.track.find(&Tail {
            keys,
            own: own_keys,
            growth,
        })
    }
}

impl Sighting {
    fn new(edit: &Edit, offset: u32, end: usize) -> Self {
        let node = edit.node().into();
        Self { node, offset, end }
    }

    fn legibility(&self) -> Legibility {
        Legibility::of(&self.node, self.offset)
    }
}
