//! How much of a text is on the screen at a given time. That depends on the time alone, so playing,
//! slow motion and scrubbing all show the same.

use crate::lab::setup::Reveal;
use crate::lab::stream::{Chunk, Script, ends_word, is_unspaced};

/// The least time between two words.
const WORD_MS: f64 = 10.0;

/// One of a script's two texts, and where it ends at a chunk.
#[derive(Clone, Copy)]
pub struct Channel(fn(&Script) -> &str, fn(&Chunk) -> usize);

pub const REASONING: Channel = Channel(|script| &script.reasoning, |chunk| chunk.reasoning_end);
pub const ANSWER: Channel = Channel(|script| &script.answer, |chunk| chunk.answer_end);

pub struct Revealer {
    channel: Channel,
    reveal: Reveal,
    smooth_ms: f64,
    /// When each word shows, and where it ends.
    words: Vec<(f64, usize)>,
    /// How many chunks have been cut into words.
    cut: usize,
}

impl Revealer {
    pub fn new(channel: Channel, reveal: Reveal, smooth_ms: u32) -> Self {
        Self {
            channel,
            reveal,
            smooth_ms: smooth_ms.into(),
            words: Vec::new(),
            cut: 0,
        }
    }

    pub fn text_at<'a>(&mut self, script: &'a Script, at_ms: f64) -> &'a str {
        let Channel(text, end_of) = self.channel;
        let (text, count) = (text(script), script.count_at(at_ms));
        let end = match self.reveal {
            Reveal::Raw => end_of(&script.before(count)),
            Reveal::Words => {
                self.cut_words(script);
                self.words[..self.words.partition_point(|word| word.0 <= at_ms)]
                    .last()
                    .map_or(0, |word| word.1)
            }
            Reveal::Smoothed => {
                let whole = script.count_at(at_ms - self.smooth_ms);
                let part = |index: usize| {
                    let chunk = &script.chunks[index];
                    (end_of(chunk) - end_of(&script.before(index))) as f64 * (at_ms - chunk.at_ms)
                        / self.smooth_ms
                };
                end_of(&script.before(whole))
                    + (whole..count).map(part).sum::<f64>().ceil() as usize
            }
        };
        &text[..text.ceil_char_boundary(end)]
    }

    /// When all that has come is shown.
    pub fn last_ms(&mut self, script: &Script) -> f64 {
        match self.reveal {
            Reveal::Raw => script.last_ms(),
            Reveal::Words => {
                self.cut_words(script);
                self.words
                    .last()
                    .map_or(0.0, |word| word.0)
                    .max(script.last_ms())
            }
            Reveal::Smoothed => script
                .last_ms()
                .max(script.before(script.chunks.len()).at_ms + self.smooth_ms),
        }
    }

    fn cut_words(&mut self, script: &Script) {
        let Channel(text, end_of) = self.channel;
        let text = text(script);
        for index in std::mem::replace(&mut self.cut, script.chunks.len())..script.chunks.len() {
            let (from, chunk) = (end_of(&script.before(index)), &script.chunks[index]);
            for (at, mark) in text[from..end_of(chunk)].match_indices(ends_word) {
                self.add_word(chunk.at_ms, from + at + mark.len());
            }
            // A chunk of something else shows that the last word is whole. Without spaces, each chunk is a word.
            if from == end_of(chunk) || text[..end_of(chunk)].ends_with(is_unspaced) {
                self.add_word(chunk.at_ms, end_of(chunk));
            }
        }
        if let Some(end) = script.end {
            self.add_word(end.at_ms, text.len());
        }
    }

    fn add_word(&mut self, at_ms: f64, end: usize) {
        let (last_ms, last_end) = self.words.last().copied().unwrap_or((f64::NEG_INFINITY, 0));
        if end > last_end {
            self.words.push((at_ms.max(last_ms + WORD_MS), end));
        }
    }
}

/// The first sentence of each paragraph. More reasoning only ever adds to it.
pub fn summary(reasoning: &str) -> String {
    let first_sentence = |paragraph| {
        let line = str::trim(paragraph)
            .split_inclusive('。')
            .next()?
            .lines()
            .next()?;
        Some(line.split_inclusive(". ").next()?.trim_end())
    };
    reasoning
        .split("\n\n")
        .filter_map(first_sentence)
        .collect::<Vec<_>>()
        .join("\n\n")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lab::setup::Texts;
    use crate::lab::stream::{End, Finish};

    fn shown<const N: usize>(reveal: Reveal, times: [f64; N]) -> ([String; N], f64) {
        let mut script = Script::default();
        script.push(100.0, "", "one two thr");
        script.push(500.0, "", "ee 茶!");
        script.end = Some(End {
            at_ms: 600.0,
            finish: Finish::Whole,
        });
        let mut revealer = Revealer::new(ANSWER, reveal, 200);
        (
            times.map(|at_ms| revealer.text_at(&script, at_ms).to_owned()),
            revealer.last_ms(&script),
        )
    }

    #[test]
    fn raw_text_shows_as_it_arrives() {
        assert_eq!(
            shown(Reveal::Raw, [99.0, 100.0]),
            (["", "one two thr"].map(String::from), 600.0)
        );
    }

    #[test]
    fn words_show_whole_and_one_at_a_time_also_going_back() {
        let expected = [
            "one two three 茶!",
            "one ",
            "one two ",
            "one two three ",
            "one two three 茶",
        ];
        assert_eq!(
            shown(Reveal::Words, [600.0, 100.0, 499.0, 500.0, 510.0]).0,
            expected
        );
    }

    #[test]
    fn thai_is_not_held_back_until_a_space() {
        let mut script = Script::default();
        script.push(100.0, "", "สวัสดี");
        script.push(200.0, "", "ครับ");
        let mut revealer = Revealer::new(ANSWER, Reveal::Words, 0);
        assert_eq!(revealer.text_at(&script, 150.0), "สวัสดี");
    }

    #[test]
    fn smoothing_starts_at_once_and_cuts_no_character() {
        let expected = [
            "o",
            "one tw",
            "one two thr",
            "one two three 茶",
            "one two three 茶!",
        ];
        assert_eq!(
            shown(Reveal::Smoothed, [101.0, 200.0, 400.0, 600.0, 700.0]),
            (expected.map(String::from), 700.0)
        );
    }

    #[test]
    fn a_summary_only_grows() {
        let reasoning = Texts::default().reasoning;
        let whole = summary(&reasoning);
        assert!(whole.starts_with("Working out what is being asked.\n\nListing the options.\n\n"));
        assert!((0..reasoning.len()).all(|end| whole.starts_with(&summary(&reasoning[..end]))));
    }
}
