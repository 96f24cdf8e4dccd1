//! Tracks how much of an answer is on the page, from the text alone.

use std::cell::Cell;

use firstink_core::Pace;

use super::keys::{Key, Keys};

/// A match of this many keys is no accident.
const LONG_MATCH: usize = 12;

/// A match of this many keys is more than two texts often have in common.
const DISTINCTIVE_MATCH: usize = 8;

/// A match of this many keys is believed in a new node, if the page's growth agrees with it.
const LIKELY_MATCH: usize = 4;

/// How many keys are compared at most, and kept behind the last one shown.
const MAX_COMPARED: usize = 24;

/// How much of the text that is not yet shown is kept.
const MAX_WAITING: usize = 1 << 16;

/// Counts the keys at the start of two sequences that are the same.
fn common_length<'a>(a: impl Iterator<Item = &'a Key>, b: impl Iterator<Item = &'a Key>) -> usize {
    a.zip(b)
        .take_while(|(a, b)| a.character == b.character)
        .count()
}

/// The end of some text on the page.
pub struct Tail {
    /// The node's keys, after those of the text that comes before it in the document.
    pub keys: Keys,
    /// How many of the keys are the node's own.
    pub own: usize,
    /// By how many characters the page grew in this frame.
    pub growth: f64,
}

/// Where in the answer a [`Tail`] ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TailMatch {
    pub end: usize,
    /// True if the match has [`LIKELY_MATCH`] keys, or reaches back to the answer's first character.
    pub is_likely: bool,
    /// True if the page's growth accounts for all the text up to `end`.
    pub is_next: bool,
    /// True if the match is long enough to stand without any other evidence.
    pub is_long: bool,
}

/// One text that is arriving. Positions count the keys that are still kept.
#[derive(Default)]
pub struct Track {
    keys: Keys,
    shown: usize,
    /// How many keys were shown and are no longer kept.
    forgotten: usize,
    /// The most keys in a row that the page and the text have had in common.
    longest_match: Cell<usize>,
}

impl Track {
    pub fn push(&mut self, text: &str) {
        if !self.is_full() {
            self.keys.push(text);
            self.shown = self.shown.min(self.keys.len());
        }
    }

    /// True if so much text is waiting that any more is dropped.
    pub fn is_full(&self) -> bool {
        self.waiting() >= MAX_WAITING
    }

    /// How many keys have arrived and are not shown.
    pub fn waiting(&self) -> usize {
        self.keys.len() - self.shown
    }

    /// Whether so much is not shown that we may have lost sight of the text.
    pub fn is_mostly_unseen(&self) -> bool {
        self.waiting() > 2 * MAX_COMPARED + (self.forgotten + self.shown) / 3
    }

    /// True if the page has shown so little of the text that it could be another text, such as a common
    /// word.
    pub fn is_barely_shown(&self) -> bool {
        self.longest_match.get() < (self.forgotten + self.keys.len()).min(DISTINCTIVE_MATCH)
    }

    /// How far the answer is shown, if this text is how it begins. A page cannot show what has not
    /// arrived, so a placeholder that merely starts alike does not match.
    pub fn begins_with(&self, text: &Keys) -> Option<usize> {
        let length = common_length(self.keys.list.iter(), text.list.iter());
        self.note_match(length);
        (length > 0 && length >= text.len().min(LONG_MATCH)).then_some(length)
    }

    /// Finds where in the answer a tail ends, if that is past what is shown. Among equal matches, as in
    /// a text that repeats itself, the page's growth decides.
    pub fn find(&self, tail: &Tail) -> Option<TailMatch> {
        let mut best_end = 0;
        let mut best_length = 0;
        let mut best_error = 0.0_f64;
        let mut advance = 0.0;
        for (end, key) in (1..).zip(&self.keys.list) {
            if end > self.shown {
                advance += f64::from(key.weight);
            }
            let before = self.keys.list.get(..end).unwrap_or_default();
            let length = common_length(
                before.iter().rev().take(MAX_COMPARED),
                tail.keys.list.iter().rev(),
            );
            // This is how far the text up to here is from explaining the page's growth.
            let growth_error = advance - tail.growth;
            if length > best_length
                || (length == best_length && growth_error.abs() < best_error.abs())
            {
                best_end = end;
                best_length = length;
                best_error = growth_error;
            }
            if best_length == MAX_COMPARED && growth_error >= best_error.abs() {
                break;
            }
        }
        self.note_match(best_length);
        let is_whole = self.forgotten == 0 && best_length == best_end;
        let is_enough = is_whole || best_length >= tail.own.min(LONG_MATCH);
        if best_end <= self.shown || tail.own == 0 || !is_enough {
            return None;
        }
        Some(TailMatch {
            end: best_end,
            is_likely: is_whole || best_length >= LIKELY_MATCH,
            is_next: best_error <= MAX_COMPARED as f64,
            is_long: best_length >= LONG_MATCH,
        })
    }

    fn note_match(&self, length: usize) {
        self.longest_match.set(self.longest_match.get().max(length));
    }

    /// Marks the text up to `end` as shown, and returns how long the new part takes to read.
    pub fn show(&mut self, end: usize) -> f64 {
        let pace = Pace::default();
        let new = self
            .keys
            .list
            .get(self.shown..end.min(self.keys.len()))
            .unwrap_or_default();
        let reading_ms = new
            .iter()
            .map(|key| pace.ms_for(key.character) + f64::from(key.weight - 1) * pace.ms_for(' '))
            .sum();
        self.shown += new.len();
        let stale = self.shown.saturating_sub(2 * MAX_COMPARED);
        self.keys.list.drain(..stale);
        self.shown -= stale;
        self.forgotten += stale;
        reading_ms
    }
}

#[cfg(test)]
mod tests {
    use super::{Keys, Tail, Track};

    fn track(answer: &str) -> Track {
        let mut track = Track::default();
        answer
            .split_inclusive(|_| true)
            .for_each(|character| track.push(character));
        track
    }

    fn tail(before: &str, own: &str, growth: f64) -> Tail {
        Tail {
            keys: Keys::of(&format!("{before}{own}")),
            own: Keys::of(own).len(),
            growth,
        }
    }

    #[test]
    fn the_beginning_is_recognised_through_markdown() {
        for (answer, page) in [
            ("## **Short** answer", "Short"),
            ("1. First step", "First"),
            ("1. First step", "1. First"),
            ("```python\nprint(1)", "print"),
            ("[Docs](https://example.com) say so", "Docs say"),
            ("\"It's fine\"", "“It’s▍"),
            ("42", "4"),
            ("等待之后", "等待"),
        ] {
            assert!(
                track(answer).begins_with(&Keys::of(page)).is_some(),
                "{answer}"
            );
        }
    }

    #[test]
    fn a_placeholder_is_not_the_beginning() {
        for (answer, page) in [
            ("The answer", "Thinking"),
            ("Typing is fun", "Typing…"),
            ("Hi", "Hi there"),
            ("Hi", " "),
        ] {
            assert_eq!(track(answer).begins_with(&Keys::of(page)), None, "{answer}");
        }
    }

    #[test]
    fn old_text_rendered_again_is_no_progress() {
        let mut track = track("The first sentence. The second one.");
        track.show(17);
        assert_eq!(track.find(&tail("", "The first sentence.", 0.0)), None);
        assert_eq!(
            track
                .find(&tail("The first sentence.", " The", 4.0))
                .map(|found| found.end),
            Some(20)
        );
    }

    #[test]
    fn in_text_that_repeats_the_pages_growth_decides() {
        let mut track = track(&"word ".repeat(100));
        track.show(200);
        let page = "word ".repeat(10);
        assert_eq!(track.find(&tail("", &page, 0.0)), None);
        let end = track.find(&tail("", &page, 10.0)).unwrap().end;
        assert_eq!(track.show(end).round(), 417.0);
        assert_eq!(track.waiting(), 192);
        assert_eq!(
            track.find(&tail("", &page, 9.0)).map(|found| found.end),
            Some(56),
            "the nearest, not the last before"
        );
    }

    #[test]
    fn memory_does_not_grow_with_the_answer() {
        let mut shown = Track::default();
        let mut hidden = Track::default();
        for _ in 0..50_000 {
            shown.push("some text ");
            shown.show(usize::MAX);
            hidden.push("some text ");
        }
        assert!(shown.keys.len() <= 48 && hidden.is_full() && hidden.keys.len() < 70_000);
    }
}
