//! Notes the texts that appear and grow on the page during a turn. `search` decides which is the answer.

use std::rc::Rc;

use web_sys::{Element, Node};

use super::changes::{Changes, Edit};
use super::follower::TextLocation;
use super::page::{self, Area, Legibility, Target, excerpt};
use super::question::Question;
use crate::search::{Passage, PassageKind, letters_of};

/// How many passages are followed at once.
const MAX_PASSAGES: usize = 24;

/// How many of a frame's first new texts are looked at, and how many of its last.
const EDITS_AT_EACH_END: usize = 6;

/// How many characters before the new ones are read, and how many are read in all.
const CONTEXT: u32 = 100;
const MAX_READ: u32 = 8_000;

/// A status such as "Searching the web…" has fewer characters than this.
const MAX_STATUS: u32 = 80;

const NO_TEXT: &str = "style,script,title,textarea";
const ASIDE: &str = "nav,aside,[class*=sidebar i]";
const REASONING: &str = "details,[class*=think i],[class*=reasoning i],[class*=thought i]";
const ALERT: &str = "[role=alert],[class*=error i],[class*=exception i]";

/// What surrounds a text. A passage goes on only in the same surroundings.
#[derive(Clone, Copy, PartialEq)]
struct Surroundings {
    kind: PassageKind,
    is_laid_out: bool,
    is_in_button: bool,
}

/// A passage with its place on the page.
pub struct PlacedPassage {
    pub passage: Passage,
    surroundings: Surroundings,
    /// The node that holds the passage's end, and that node's parent, which remains if the app replaces
    /// the text.
    node: Node,
    parent: Option<Element>,
    /// The element that holds the first paragraph. A passage that has not streamed stays within it.
    container: Option<Element>,
    /// Where on the page the passage began, once it can be read.
    start: Option<Area>,
    /// The node in which the passage begins, and the offset in that node.
    first_node: Node,
    first_offset: u32,
    is_faint: bool,
    /// How long after the frame its latest text begins to fade in.
    fade_delay_ms: f64,
}

pub struct Passages {
    pub list: Vec<PlacedPassage>,
    pub target: Option<Target>,
    question: Rc<Question>,
}

impl Passages {
    pub fn new(question: Rc<Question>, target: Option<Target>) -> Self {
        Self {
            list: Vec::new(),
            target,
            question,
        }
    }

    pub fn has_streamed(&self) -> bool {
        self.list.iter().any(|it| it.passage.has_streamed())
    }

    /// Whether prose that can be read has streamed, so that the answer's first paint is past.
    pub fn shows_an_answer(&self) -> bool {
        let mut passages = self.list.iter().map(|it| &it.passage);
        passages
            .any(|it| it.kind == PassageKind::Prose && it.visible_at.is_some() && it.has_streamed())
    }

    /// Whether the page is full of new texts and has not repeated the question, as a log or a ticker is.
    pub fn is_noisy(&self) -> bool {
        self.list.len() >= MAX_PASSAGES && !self.question.is_echoed()
    }

    pub fn is_painting(&self) -> bool {
        let is_appearing =
            |it: &PlacedPassage| it.start.is_some() && it.passage.visible_at.is_none();
        self.list
            .iter()
            .any(|it| it.passage.is_painting() || is_appearing(it))
    }

    /// True if a streaming text is still too faint to be read. No mutation will signal the end of its
    /// fade.
    pub fn is_fading_in(&self) -> bool {
        self.list
            .iter()
            .any(|it| it.is_faint && it.passage.has_streamed())
    }

    /// Takes what a frame is about to show.
    pub fn note(&mut self, changes: &Changes) {
        let is_fresh = |edit: &Edit| {
            !is_ticker_update(edit) && changes.is_new(edit) && page::has_text(&edit.node())
        };
        let mut edits: Vec<_> = changes.edits().rev().filter(is_fresh).collect();
        let new_length: u32 = edits.iter().map(new_length_of).sum();
        if edits.len() > 2 * EDITS_AT_EACH_END {
            edits.drain(EDITS_AT_EACH_END..edits.len() - EDITS_AT_EACH_END);
        }
        for edit in &edits {
            self.take(edit, (CONTEXT + new_length).min(MAX_READ), changes.growth());
        }
        for placed in self.list.iter_mut().filter(|it| it.start.is_none()) {
            placed.check_legibility();
        }
    }

    /// Notes that the current frame reached the screen at this time.
    pub fn painted(&mut self, at: f64) {
        for placed in &mut self.list {
            placed.passage.painted(at + placed.fade_delay_ms);
            if placed.start.is_some() {
                placed.passage.visible_at.get_or_insert(at);
            }
        }
    }

    /// Extends a passage with an edit, or begins a new one. `length` is how many characters of the page
    /// are read, up to the edit's end.
    fn take(&mut self, edit: &Edit, length: u32, page_growth: f64) {
        let node = edit.node();
        let parent = node.parent_element();
        let known = self.surroundings_in(&parent);
        let Some(surroundings) = known.or_else(|| self.surroundings_of(&node)) else {
            return;
        };
        let text = node.data();
        let skipped = text.length().saturating_sub(length);
        let mut before = page::lines_before(&node, length.saturating_sub(text.length()));
        let letters = letters_of(&(before.clone() + &excerpt(&text, skipped, text.length())));
        let growth = match edit.old() {
            Some(old) => text.length().saturating_sub(old.length()) as usize,
            None => page_growth as usize,
        };
        // The passages that have streamed are tried first, and then the others.
        for has_streamed in [true, false] {
            for placed in self.list.iter_mut().rev() {
                let is_candidate = placed.surroundings == surroundings
                    && placed.passage.has_streamed() == has_streamed
                    && (has_streamed || placed.could_hold(&node));
                if is_candidate && placed.passage.extend(&letters, growth) {
                    if placed.parent != parent || placed.fade_delay_ms > 0.0 {
                        placed.fade_delay_ms = page::fade_delay_of(&node);
                    }
                    placed.parent = parent;
                    placed.node = node.into();
                    return;
                }
            }
        }
        let kept = edit.kept_length();
        before += &excerpt(&text, skipped.min(kept), kept);
        let new = excerpt(&text, kept, kept + MAX_READ);
        let passage = Passage::begin(surroundings.kind, &before, &new);
        if let Some(passage) = passage
            && self.could_begin_an_answer(edit)
        {
            self.add(PlacedPassage {
                passage,
                surroundings,
                container: page::block_of(&node).and_then(|block| block.parent_element()),
                start: None,
                first_node: node.clone(),
                first_offset: kept,
                node: node.into(),
                parent,
                is_faint: false,
                fade_delay_ms: 0.0,
            });
        }
    }

    /// Returns the cached surroundings of a passage that ends in this element, which saves queries of
    /// the DOM.
    fn surroundings_in(&self, parent: &Option<Element>) -> Option<Surroundings> {
        let is_known = |it: &&PlacedPassage| it.surroundings.is_laid_out && it.parent == *parent;
        let placed = self.list.iter().rev().find(is_known)?;
        parent.as_ref().and(Some(placed.surroundings))
    }

    /// Asks the page what surrounds a node. Returns `None` in a place where no answer is shown.
    fn surroundings_of(&self, node: &Node) -> Option<Surroundings> {
        let is_in = |selector| self.question.is_in_region(node, selector);
        let is_out_of_place = match &self.target {
            Some(target) => !page::is_in_target(node, Some(target)),
            None => is_in(ASIDE),
        };
        if is_out_of_place
            || page::nearest(node, NO_TEXT).is_some()
            || self.question.is_in_text_box(node)
        {
            return None;
        }
        let kind = if is_in(REASONING) {
            PassageKind::Reasoning
        } else if is_in(ALERT) {
            PassageKind::Alert
        } else {
            PassageKind::Prose
        };
        Some(Surroundings {
            kind,
            is_laid_out: page::area_of(node, 0).is_some(),
            is_in_button: page::nearest(node, "button,summary").is_some(),
        })
    }

    /// False for the question's echo and for a status such as "Searching…".
    fn could_begin_an_answer(&self, edit: &Edit) -> bool {
        let node = edit.node();
        let length = node.data().length();
        let is_status = length < MAX_STATUS && page::trails_off(&node);
        !is_status && node.data().trim() != self.question.text
    }

    fn add(&mut self, placed: PlacedPassage) {
        if self.list.len() >= MAX_PASSAGES {
            // The passage that has grown in the fewest frames makes way.
            let frame_counts = self.list.iter().map(|it| it.passage.frames.len().max(1));
            let least_grown = frame_counts.enumerate().min_by_key(|&(_, count)| count);
            self.list.remove(least_grown.map_or(0, |(index, _)| index));
        }
        self.list.push(placed);
    }
}

impl PlacedPassage {
    pub fn location(&self) -> Option<TextLocation> {
        Some(TextLocation {
            start: self.start.clone()?,
            node: self.node.clone(),
        })
    }

    fn could_hold(&self, node: &Node) -> bool {
        let container = self.container.as_ref().filter(|it| it.is_connected());
        container.is_none_or(|container| container.contains(Some(node)))
    }

    fn check_legibility(&mut self) {
        if !self.first_node.is_connected() {
            self.first_node = self.node.clone();
            self.first_offset = 0;
        }
        let node = &self.first_node;
        let legibility = Legibility::of(node, self.first_offset);
        self.is_faint = matches!(legibility, Legibility::Faint);
        if let Legibility::Readable(area) = legibility {
            self.start = Some(page::start_of_text(node, &area));
            self.surroundings.is_laid_out = true;
        }
    }
}

/// True if an edit looks like that of a clock or a price: the text has digits, and keeps its length.
fn is_ticker_update(edit: &Edit) -> bool {
    let text = edit.node().data();
    edit.old().is_some_and(|old| old.length() == text.length())
        && excerpt(&text, 0, MAX_STATUS).contains(|it: char| it.is_ascii_digit())
}

fn new_length_of(edit: &Edit) -> u32 {
    edit.node().data().length() - edit.kept_length()
}
