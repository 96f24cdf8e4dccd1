//! A text that appeared on the page during a turn, and how it grew from frame to frame.
//!
//! Apps replace, split and move the nodes of a growing text, so no node can stand for it. A passage
//! is known by its last letters instead. It has grown if more text now follows those in the page.

use super::letters::{Break, Letter, letters_of};
use crate::text::MAX_LABEL;

/// How many letters in a row identify a place in a passage.
const ANCHOR: usize = 12;

/// How many of its last letters a passage may lose when it is rendered again. The destination of a
/// link, for one, is text until its closing bracket comes.
const MAX_TAKEN_BACK: usize = 64;

/// How many letters of a passage are kept.
const MAX_LETTERS: usize = 100_000;

/// How many places are remembered at which the answer may begin.
const MAX_OPENINGS: usize = 8;

/// What the markup around a text says that it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PassageKind {
    Prose,
    /// The text lies in a panel for thinking.
    Reasoning,
    /// The text lies in a box for errors.
    Alert,
}

/// A frame that added text.
#[derive(Clone, Copy)]
pub struct Frame {
    pub at: f64,
    /// How many letters the passage had then.
    pub end: usize,
}

pub struct Passage {
    pub kind: PassageKind,
    /// The passage's letters, after a few that stood before it on its line.
    pub letters: Vec<Letter>,
    /// Where the answer may begin. A label or a status may come before it.
    pub openings: Vec<usize>,
    pub frames: Vec<Frame>,
    /// When the passage could first be read.
    pub visible_at: Option<f64>,
}

/// How the frames of a passage joined on to the text before them.
#[derive(Default)]
pub struct Joins {
    pub frames: usize,
    /// How many frames went on in the middle of a sentence.
    pub in_a_sentence: usize,
    /// How many frames went on in the same line.
    pub in_a_line: usize,
}

impl Joins {
    /// True if the text came a few words at a time, as a model's does. Logs, search results and
    /// notifications come in whole lines.
    pub fn is_word_by_word(&self) -> bool {
        self.in_a_sentence >= 2 && 2 * self.in_a_sentence > self.frames
    }

    /// True if the text came a sentence at a time, as it may from a server that filters answers.
    pub fn is_sentence_by_sentence(&self) -> bool {
        self.in_a_line >= 2 && 2 * self.in_a_line >= self.frames
    }
}

impl Passage {
    /// Begins a passage with the text `new`, which follows `before` in the page. Returns `None` if
    /// `new` has no letters.
    pub fn begin(kind: PassageKind, before: &str, new: &str) -> Option<Self> {
        let count = letters_of(new).len();
        let mut letters = letters_of(&[before, new].concat());
        let start = letters.len() - count;
        let line = letters
            .get(..=start)?
            .iter()
            .rposition(|it| it.follows == Break::Line)?;
        letters.drain(..line.max(start.saturating_sub(ANCHOR)));
        let start = letters.len() - count;
        let mut openings = vec![start];
        if let Some(colon) = new.bytes().take(MAX_LABEL).position(|byte| byte == b':') {
            openings.push(start + letters_of(new.get(..colon)?).len());
        }
        Some(Self {
            kind,
            letters,
            openings,
            frames: Vec::new(),
            visible_at: None,
        })
    }

    /// Takes the page's text up to the end of a node that has changed. Returns whether that text is
    /// this passage's. `growth` is by how many characters the page grew, which decides in a text that
    /// repeats itself.
    pub fn extend(&mut self, page: &[Letter], growth: usize) -> bool {
        let length = self.letters.len();
        let most_taken_back = length.saturating_sub(ANCHOR).min(MAX_TAKEN_BACK);
        for taken_back in 0..=most_taken_back {
            let kept = length - taken_back;
            let anchor = &self.letters[kept.saturating_sub(ANCHOR)..kept];
            let Some(rest) = text_after(anchor, page, growth + taken_back) else {
                continue;
            };
            if rest.len() > taken_back && !self.is_full() {
                if self.openings.len() < MAX_OPENINGS && rest[taken_back].follows == Break::Line {
                    self.openings.push(length);
                }
                self.letters.truncate(kept);
                self.letters.extend_from_slice(rest);
            }
            return true;
        }
        false
    }

    pub fn is_full(&self) -> bool {
        self.letters.len() >= MAX_LETTERS
    }

    /// True if the passage has letters that no frame has painted yet.
    pub fn is_painting(&self) -> bool {
        self.frames
            .last()
            .is_none_or(|last| last.end < self.letters.len())
    }

    /// Notes that a frame reached the screen at this time.
    pub fn painted(&mut self, at: f64) {
        if self.is_painting() {
            let end = self.letters.len();
            let at = self.frames.last().map_or(at, |last| at.max(last.at));
            self.frames.push(Frame { at, end });
        }
    }

    /// When the passage last grew. This is infinite until its first frame has been painted.
    pub fn grown_at(&self) -> f64 {
        self.frames.last().map_or(f64::INFINITY, |last| last.at)
    }

    /// How many letters were on the page before a time.
    pub fn shown_before(&self, at: f64) -> usize {
        let count = self.frames.partition_point(|frame| frame.at < at);
        self.frames[..count].last().map_or(0, |frame| frame.end)
    }

    /// The frames that added any of the letters from `start` to `end`.
    pub fn frames_between(&self, start: usize, end: usize) -> &[Frame] {
        let first = self.frames.partition_point(|frame| frame.end <= start);
        let last = self.frames.partition_point(|frame| frame.end < end);
        let frames = self.frames.get(first..self.frames.len().min(last + 1));
        frames.unwrap_or_default()
    }

    pub fn joins_between(&self, start: usize, end: usize) -> Joins {
        let frames = self.frames_between(start, end);
        let mut joins = Joins {
            frames: frames.len(),
            ..Joins::default()
        };
        for frame in frames.iter().rev().skip(1) {
            let follows = self.letters.get(frame.end).map(|next| next.follows);
            joins.in_a_sentence += usize::from(follows == Some(Break::None));
            joins.in_a_line += usize::from(follows != Some(Break::Line));
        }
        joins
    }

    /// True if the passage has grown in the middle of a sentence, which a label or a status does not.
    pub fn has_streamed(&self) -> bool {
        let mut next_letters = self
            .frames
            .iter()
            .filter_map(|frame| self.letters.get(frame.end));
        next_letters.any(|next| next.follows == Break::None)
    }
}

/// Returns what follows an anchor in a text. If the anchor occurs several times, this takes the place
/// after which about `expected` letters follow. A short anchor is a whole passage, and must begin a
/// line.
fn text_after<'a>(anchor: &[Letter], text: &'a [Letter], expected: usize) -> Option<&'a [Letter]> {
    let mut best: Option<&[Letter]> = None;
    let first = anchor.first()?.character;
    for (index, letter) in text.iter().enumerate() {
        // This alone rules out most places.
        if letter.character != first {
            continue;
        }
        let Some(window) = text.get(index..index + anchor.len()) else {
            break;
        };
        let is_same = window
            .iter()
            .zip(anchor)
            .all(|(a, b)| a.character == b.character);
        if is_same && (anchor.len() == ANCHOR || window[0].follows == Break::Line) {
            let rest = &text[index + anchor.len()..];
            if best.is_none_or(|best| rest.len().abs_diff(expected) < best.len().abs_diff(expected))
            {
                best = Some(rest);
            }
        }
    }
    best
}
