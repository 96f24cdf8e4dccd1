//! Follows a text that the kit has read, the answer or its reasoning, onto the page.

use js_sys::JsString;
use web_sys::Node;

use super::changes::{Changes, Edit};
use super::page::{self, Area, Legibility, Target, excerpt};
use crate::text::{Found, JsonValues, Keys, MAX_LABEL, PaintLog, Tail, Track};

/// How many edits of a frame are tried as the text's next part.
const MAX_TRIED: usize = 24;

/// How many places are remembered where the text is, but cannot be seen.
const MAX_SIGHTINGS: usize = 8;

/// How much of a node's text is read at either end, and how much is searched for a value of JSON.
const EXCERPT: u32 = 64;
const CARD_EXCERPT: u32 = 256;

/// For how long each frame is looked at while text waits for its first paint, and while it fades in.
/// Later, only frames that follow a change are.
const EAGER_MS: f64 = 3_000.0;
const MAX_FADE_MS: f64 = 15_000.0;

/// Where a text is looked for, from the best evidence to the weakest.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    /// Where it was last seen.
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
pub struct Spot {
    /// The corner at which it began.
    pub start: Area,
    /// The node in which it was last seen.
    pub node: Node,
}

/// The text, found on the page but perhaps not visible.
struct Sighting {
    node: Node,
    offset: u32,
    /// How far the text goes there.
    end: usize,
}

#[derive(Default)]
pub struct Follower {
    pub paints: PaintLog,
    /// There once the text has been seen.
    pub spot: Option<Spot>,
    /// Why the text is followed no further.
    pub stopped_by: Option<&'static str>,
    /// The text is JSON, and the page shows only its values.
    pub is_drawn_as_cards: bool,
    /// One of its words has faded in, so the others probably do too.
    pub fades_in: bool,
    track: Track,
    values: JsonValues,
    /// What the app last changed to put the text on the page.
    scope: Option<Node>,
    sightings: Vec<Sighting>,
    is_faint: bool,
    /// The reading time of what the frame under way adds.
    painting_ms: Option<f64>,
    /// How long after that frame its text begins to fade in.
    fade_delay_ms: f64,
}

impl Follower {
    /// A text that has been followed by other means.
    pub fn finished(paints: PaintLog, spot: Option<Spot>) -> Self {
        Self {
            paints,
            spot,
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
        self.spot.is_some()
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
        let Some(spot) = &self.spot else { return };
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
            let is_own = *node == spot.node || self.scope == Some(edit.scope());
            if is_own != (scope == Scope::Own) {
                continue;
            }
            let Some(found) = self.find(&edit, growth) else {
                continue;
            };
            let is_believable = (found.is_long && skip == Skip::Allowed)
                || (found.is_next && (is_own || found.is_sure));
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
        // A hidden copy that is replaced by the same text may have been revealed that way.
        let was_hidden = self.sightings.iter().any(|it| !it.node.is_connected());
        // The oldest goes first: an echo comes before the answer, and the beginning before the rest.
        for (age, edit) in changes.edits().enumerate().rev() {
            let node = edit.node();
            if edit.is_taken() || echo.take_if(|text| node.data().trim() == **text).is_some() {
                continue;
            }
            let is_eligible =
                || page::is_in_target(&node, target) && (was_hidden || changes.is_new(&edit));
            let sighting = match self.sight(&edit, age, changes.growth()) {
                Some(sighting) if is_eligible() => sighting,
                None if self.values.is_json() && is_eligible() && self.shows_a_value(&edit) => {
                    self.is_drawn_as_cards = true;
                    Sighting::new(&edit, 0, self.track.waiting())
                }
                _ => continue,
            };
            edit.set_taken(true);
            // Two answers can begin alike. Unless this copy is hidden, the next is the other's.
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

    /// The frame is on the screen.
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

    /// The text goes up to `end` in this edit.
    fn go_on_in(&mut self, edit: &Edit, end: usize) {
        edit.set_taken(true);
        self.scope = Some(edit.scope());
        if self.fades_in || edit.is_in_new_element() {
            self.fade_delay_ms = page::fade_delay_of(&edit.node());
            self.fades_in |= self.fade_delay_ms > 0.0;
        }
        if let Some(spot) = &mut self.spot {
            spot.node = edit.node().into();
        }
        self.painting_ms = Some(self.painting_ms.unwrap_or(0.0) + self.track.show(end));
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
                    let start = match self.spot.take() {
                        Some(spot) => spot.start,
                        None => page::start_of_text(node, &area),
                    };
                    first.get_or_insert_with(|| node.clone());
                    furthest = sighting.end;
                    self.spot = Some(Spot {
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

    /// Where in an edit the text begins, and how far it goes. It may start with the node, after what
    /// the node held before, or after a label such as "Assistant:". Failing that, a long stretch of
    /// it will do: its start may not be rendered. `age` is how many later edits the frame has.
    fn sight(&self, edit: &Edit, age: usize, growth: f64) -> Option<Sighting> {
        let text = edit.node().data();
        let kept = edit.kept_length();
        let last_kept = excerpt(&text, kept.saturating_sub(1), kept);
        let is_inside_a_word = last_kept.bytes().any(|byte| byte.is_ascii_alphanumeric());
        let after_old = if is_inside_a_word { 0 } else { kept };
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

    fn find(&self, edit: &Edit, growth: f64) -> Option<Found> {
        let node = edit.node();
        let text = node.data();
        let length = text.length();
        let own = excerpt(&text, length.saturating_sub(EXCERPT), length);
        let own_keys = Some(Keys::of(&own).len()).filter(|&count| count > 0)?;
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
