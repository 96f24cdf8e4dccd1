//! How much of a text is on the screen at a given time. That depends on the time alone, so playing,
//! slow motion and scrubbing all show the same.

use crate::lab::setup::Reveal;
use crate::lab::stream::{Chunk, Script, ends_word, is_unspaced};

/// The least time between two words.
const WORD_MS: f64 = 10.0;

/// One of a script's two texts.
#[derive(Clone, Copy)]
pub enum TextChannel {
    Reasoning,
    Answer,
}

impl TextChannel {
    fn text(self, script: &Script) -> &str {
        match self {
            Self::Reasoning => &script.reasoning,
            Self::Answer => &script.answer,
        }
    }

    /// The length of this text once the chunk has come.
    fn end(self, chunk: Chunk) -> usize {
        match self {
            Self::Reasoning => chunk.reasoning_end,
            Self::Answer => chunk.answer_end,
        }
    }
}

struct Word {
    /// When the word shows.
    at_ms: f64,
    /// The position in the text at which the word ends.
    end: usize,
}

pub struct Revealer {
    channel: TextChannel,
    reveal: Reveal,
    smooth_ms: f64,
    words: Vec<Word>,
    /// How many chunks have been split into words.
    split_chunks: usize,
}

impl Revealer {
    pub fn new(channel: TextChannel, reveal: Reveal, smooth_ms: u32) -> Self {
        Self {
            channel,
            reveal,
            smooth_ms: smooth_ms.into(),
            words: Vec::new(),
            split_chunks: 0,
        }
    }

    pub fn text_at<'a>(&mut self, script: &'a Script, at_ms: f64) -> &'a str {
        let end = match self.reveal {
            Reveal::Raw => self.channel.end(script.progress_at(at_ms)),
            Reveal::Words => self.end_of_words(script, at_ms),
            Reveal::Smoothed => self.smoothed_end(script, at_ms),
        };
        let text = self.channel.text(script);
        &text[..text.ceil_char_boundary(end)]
    }

    /// When all that has come is shown.
    pub fn last_ms(&mut self, script: &Script) -> f64 {
        match self.reveal {
            Reveal::Raw => script.last_ms(),
            Reveal::Words => {
                self.split_new_chunks(script);
                let last_word_ms = self.words.last().map_or(0.0, |word| word.at_ms);
                last_word_ms.max(script.last_ms())
            }
            Reveal::Smoothed => script
                .last_ms()
                .max(script.last_chunk_ms() + self.smooth_ms),
        }
    }

    fn end_of_words(&mut self, script: &Script, at_ms: f64) -> usize {
        self.split_new_chunks(script);
        let shown = self.words.partition_point(|word| word.at_ms <= at_ms);
        self.words[..shown].last().map_or(0, |word| word.end)
    }

    /// A chunk that is older than `smooth_ms` shows whole, and a younger one in proportion to its age.
    fn smoothed_end(&self, script: &Script, at_ms: f64) -> usize {
        let whole_chunks = script.count_at(at_ms - self.smooth_ms);
        let mut partial_bytes = 0.0;
        for index in whole_chunks..script.count_at(at_ms) {
            let chunk = script.chunks[index];
            let bytes = self.channel.end(chunk) - self.channel.end(script.before(index));
            partial_bytes += bytes as f64 * (at_ms - chunk.at_ms) / self.smooth_ms;
        }
        self.channel.end(script.before(whole_chunks)) + partial_bytes.ceil() as usize
    }

    fn split_new_chunks(&mut self, script: &Script) {
        let text = self.channel.text(script);
        for index in self.split_chunks..script.chunks.len() {
            let chunk = script.chunks[index];
            let start = self.channel.end(script.before(index));
            let end = self.channel.end(chunk);
            for (offset, last_character) in text[start..end].match_indices(ends_word) {
                self.add_word(chunk.at_ms, start + offset + last_character.len());
            }
            // A chunk without any of this text shows that the last word is whole.
            // In a language without spaces, each chunk counts as a word.
            if start == end || text[..end].ends_with(is_unspaced) {
                self.add_word(chunk.at_ms, end);
            }
        }
        self.split_chunks = script.chunks.len();
        if let Some(end) = script.end {
            self.add_word(end.at_ms, text.len());
        }
    }

    fn add_word(&mut self, arrived_ms: f64, end: usize) {
        let last = self.words.last();
        if end <= last.map_or(0, |word| word.end) {
            return;
        }
        let at_ms = match last {
            Some(word) => arrived_ms.max(word.at_ms + WORD_MS),
            None => arrived_ms,
        };
        self.words.push(Word { at_ms, end });
    }
}

/// The first sentence of each paragraph. More reasoning only ever adds to a summary.
pub fn summary(reasoning: &str) -> String {
    let sentences: Vec<_> = reasoning.split("\n\n").filter_map(first_sentence).collect();
    sentences.join("\n\n")
}

/// A sentence ends at a full stop, or at the end of its line.
fn first_sentence(paragraph: &str) -> Option<&str> {
    let sentence = paragraph.trim().split_inclusive('。').next()?;
    let sentence = sentence.lines().next()?;
    let sentence = sentence.split_inclusive(". ").next()?;
    Some(sentence.trim_end())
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
        let mut revealer = Revealer::new(TextChannel::Answer, reveal, 200);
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
        let mut revealer = Revealer::new(TextChannel::Answer, Reveal::Words, 0);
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
