//! How much of an answer is on the page, judged from text alone.
//!
//! Rendering changes text: Markdown loses its marks, and white space moves. So the answer and the
//! page are both reduced to *keys*, the characters that survive, and those are compared.

use firstink_core::Pace;

/// A match of this many keys is no accident.
const SURE: usize = 12;

/// How many keys are compared at most, and kept behind the last one shown.
const COMPARED: usize = 24;

/// How much of the text that is not yet shown is kept.
const MAX_WAITING: usize = 1 << 16;

/// A character that rendering keeps, with the number of characters that it stands for: itself and
/// those dropped before it.
#[derive(Clone, Copy)]
pub struct Key {
    character: char,
    weight: u8,
}

/// Reduces text to keys, as it comes.
#[derive(Default)]
pub struct Keys {
    list: Vec<Key>,
    dropped: u8,
    previous: char,
    backticks: u8,
    /// Nothing is kept until this character or the end of the line.
    skips_until: Option<char>,
    /// How many keys the line has, and whether any is not part of a list's numeral.
    on_line: usize,
    is_past_numeral: bool,
}

impl Keys {
    pub fn of(text: &str) -> Self {
        let mut keys = Self::default();
        keys.push(text);
        keys
    }

    pub fn push(&mut self, text: &str) {
        text.chars().for_each(|character| self.push_char(character));
    }

    pub fn len(&self) -> usize {
        self.list.len()
    }

    #[inline]
    fn push_char(&mut self, character: char) {
        let previous = std::mem::replace(&mut self.previous, character);
        self.backticks = if character == '`' {
            self.backticks.saturating_add(1)
        } else {
            0
        };
        match character {
            '\n' => (self.skips_until, self.on_line, self.is_past_numeral) = (None, 0, false),
            _ if self.skips_until.is_some() => {
                return self.skips_until = self.skips_until.filter(|&end| end != character);
            }
            // A link's destination, a code block's language and a list's numeral are not text on the page.
            '(' if previous == ']' => self.skips_until = Some(')'),
            '`' if self.backticks == 3 && self.on_line == 0 => self.skips_until = Some('\n'),
            ' ' if previous == '.' && !self.is_past_numeral && (2..5).contains(&self.on_line) => {
                self.list
                    .truncate(self.list.len().saturating_sub(self.on_line));
                self.is_past_numeral = true;
            }
            _ if survives(character) => {
                self.on_line += 1;
                self.is_past_numeral |= !matches!(character, '0'..='9' | '.');
                return self.list.push(Key {
                    character,
                    weight: std::mem::take(&mut self.dropped) + 1,
                });
            }
            _ => {}
        }
        self.dropped = self.dropped.min(200) + 1;
    }
}

fn survives(character: char) -> bool {
    !matches!(
        character,
        // White space, and the marks of Markdown and of typography.
        '\0'..=' ' | '"'..='$' | '&'..='+' | '-' | '<'..='>' | '['..='`' | '|' | '~' | '\u{a0}' | '\u{2000}'..='\u{2022}' | '\u{3000}'
        // Blocks and discs, which apps use as cursors; and what is no character of its own.
        | '\u{2580}'..='\u{25ff}' | '\u{2b24}' | '\u{fe0f}' | '\u{feff}' | '\u{fffd}'
    )
}

fn common<'a>(a: impl Iterator<Item = &'a Key>, b: impl Iterator<Item = &'a Key>) -> usize {
    a.zip(b)
        .take_while(|(a, b)| a.character == b.character)
        .count()
}

/// The end of some text on the page.
pub struct Tail {
    /// With the text that comes before it in the document.
    pub keys: Keys,
    /// How many of the keys are the node's own.
    pub own: usize,
    /// By how many characters the page grew in this frame.
    pub growth: f64,
}

/// Where in the answer a [`Tail`] ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Found {
    pub end: usize,
    /// The match is long, or reaches back to the answer's first character.
    pub is_sure: bool,
    /// The page's growth accounts for all the text up to there.
    pub is_next: bool,
    /// The match is long enough to stand without any other evidence.
    pub is_long: bool,
}

/// One text that is arriving. Positions count the keys that are still kept.
#[derive(Default)]
pub struct Track {
    keys: Keys,
    shown: usize,
    /// Keys that were shown and are no longer kept.
    forgotten: usize,
}

impl Track {
    pub fn push(&mut self, text: &str) {
        if !self.is_full() {
            self.keys.push(text);
            self.shown = self.shown.min(self.keys.len());
        }
    }

    /// Whether text may have been turned away.
    pub fn is_full(&self) -> bool {
        self.waiting() >= MAX_WAITING
    }

    /// How many keys have arrived and are not shown.
    pub fn waiting(&self) -> usize {
        self.keys.len() - self.shown
    }

    /// Whether so much is not shown that we may have lost sight of the text.
    pub fn is_mostly_unseen(&self) -> bool {
        self.waiting() > 2 * COMPARED + (self.forgotten + self.shown) / 3
    }

    /// How far the answer is shown, if this text is how it begins. A page cannot show what has not
    /// arrived, so a placeholder that merely starts alike does not match.
    pub fn begins_with(&self, text: &Keys) -> Option<usize> {
        let length = common(self.keys.list.iter(), text.list.iter());
        (length > 0 && length >= text.len().min(SURE)).then_some(length)
    }

    /// Where a tail ends, if that is past what is shown. Among equal matches, as in a text that
    /// repeats itself, the page's growth decides.
    pub fn find(&self, tail: &Tail) -> Option<Found> {
        let (mut best, mut best_length, mut best_miss) = (0, 0, 0.0_f64);
        let mut advance = 0.0;
        for (end, key) in (1..).zip(&self.keys.list) {
            advance += if end > self.shown {
                f64::from(key.weight)
            } else {
                0.0
            };
            let before = self.keys.list.get(..end).unwrap_or_default();
            let length = common(
                before.iter().rev().take(COMPARED),
                tail.keys.list.iter().rev(),
            );
            let miss = advance - tail.growth;
            if length > best_length || (length == best_length && miss.abs() < best_miss.abs()) {
                (best, best_length, best_miss) = (end, length, miss);
            }
            if best_length == COMPARED && miss >= best_miss.abs() {
                break;
            }
        }
        let is_whole = self.forgotten == 0 && best_length == best;
        (best > self.shown && tail.own > 0 && (is_whole || best_length >= tail.own.min(SURE)))
            .then_some(Found {
                end: best,
                is_sure: is_whole || best_length >= 4,
                is_next: best_miss <= COMPARED as f64,
                is_long: best_length >= SURE,
            })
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
        let stale = self.shown.saturating_sub(2 * COMPARED);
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
        let (mut shown, mut hidden) = (Track::default(), Track::default());
        for _ in 0..50_000 {
            shown.push("some text ");
            shown.show(usize::MAX);
            hidden.push("some text ");
        }
        assert!(shown.keys.len() <= 48 && hidden.is_full() && hidden.keys.len() < 70_000);
    }
}
