//! Sorts text that has its reasoning marked up inside it: `<think>…</think>`, a lone `</think>` whose
//! opening tag was part of the prompt, and the channels of OpenAI's harmony format. A tag may be split
//! over events.

const THINK: &str = "<think>";
const END_THINK: &str = "</think>";
const START: &str = "<|start|>";
const CHANNEL: &str = "<|channel|>";
const MESSAGE: &str = "<|message|>";

/// Each of these ends the text of a harmony message.
const HARMONY_BREAKS: &[&str] = &["<|end|>", "<|return|>", "<|call|>", START, CHANNEL];

/// How much of a harmony message's header is kept.
const MAX_HEADER_BYTES: usize = 128;

#[derive(Clone, Copy, Default, PartialEq)]
enum Place {
    /// Only white space has come.
    #[default]
    Start,
    Thinking,
    /// In text that counts as the answer, unless a tag shows that it was reasoning.
    Unmarked,
    /// From here on, tags are ordinary text.
    Answer,
    HarmonyHeader,
    HarmonyAnalysis,
    HarmonyFinal,
    HarmonyToolCall,
}

impl Place {
    /// The tags that mean something here.
    fn tags(self) -> &'static [&'static str] {
        match self {
            Self::Start => &[THINK, END_THINK, START, CHANNEL],
            Self::Thinking => &[END_THINK],
            Self::Unmarked => &[THINK, END_THINK, CHANNEL],
            Self::Answer => &[],
            Self::HarmonyHeader => &[MESSAGE],
            Self::HarmonyAnalysis | Self::HarmonyFinal | Self::HarmonyToolCall => HARMONY_BREAKS,
        }
    }
}

/// The output of the current read.
#[derive(Default)]
pub(crate) struct Text {
    pub reasoning: String,
    pub content: String,
    /// How many parts of tool calls it held.
    pub tool_parts: usize,
    /// It has shown that the answer text of all earlier reads was reasoning.
    pub turns_content_into_reasoning: bool,
}

impl Text {
    pub fn clear(&mut self) {
        self.reasoning.clear();
        self.content.clear();
        self.tool_parts = 0;
        self.turns_content_into_reasoning = false;
    }

    /// Grows with every piece of output.
    pub fn amount(&self) -> usize {
        self.reasoning.len() + self.content.len() + self.tool_parts
    }
}

#[derive(Default)]
pub(crate) struct Markup {
    place: Place,
    /// What may be the start of a tag. It is held back.
    held: String,
    header: String,
    /// The last two bytes of unmarked text.
    tail: [u8; 2],
}

impl Markup {
    /// Adds a new piece of the model's text to `text`.
    pub fn sort(&mut self, piece: &str, text: &mut Text) {
        let is_settled = !matches!(self.place, Place::Start) && self.held.is_empty();
        if is_settled && !piece.as_bytes().contains(&b'<') {
            self.write(piece, text);
            return;
        }
        for character in piece.chars() {
            // Every tag has one `<`, at its start.
            if character == '<' {
                self.release(text);
            }
            self.held.push(character);
            let mut tags = self.place.tags().iter();
            match tags.find(|tag| tag.starts_with(&self.held)) {
                Some(tag) if tag.len() == self.held.len() => self.follow(tag, text),
                Some(_) => {}
                None => self.release(text),
            }
        }
    }

    /// Whether a piece belongs to the answer as it stands.
    pub fn is_plain_answer(&self, piece: &str) -> bool {
        matches!(self.place, Place::Unmarked | Place::Answer)
            && self.held.is_empty()
            && piece.bytes().all(|byte| byte != b'<')
    }

    /// Takes note of a piece that has been added to the answer.
    pub fn note_answer(&mut self, piece: &str) {
        self.tail = match *piece.as_bytes() {
            [.., before_last, last] => [before_last, last],
            [last] => [self.tail[1], last],
            [] => self.tail,
        };
    }

    /// Takes all that follows for the answer.
    pub fn pass_over(&mut self) {
        self.place = Place::Answer;
    }

    /// The reasoning has come apart from the text, so the text so far was none.
    pub fn rule_out_lone_tag(&mut self) {
        if self.place == Place::Unmarked {
            self.place = Place::Answer;
        }
    }

    /// Gives back what looked like the start of a tag.
    pub fn release(&mut self, text: &mut Text) {
        let held = std::mem::take(&mut self.held);
        self.write(&held, text);
    }

    /// Whether text is held back that may yet turn out to be the start of the answer.
    pub fn holds_the_start(&self) -> bool {
        self.place == Place::Start && !self.held.is_empty()
    }

    fn write(&mut self, piece: &str, text: &mut Text) {
        if self.place == Place::Start && !piece.trim_ascii().is_empty() {
            self.place = Place::Unmarked;
        }
        match self.place {
            Place::Start | Place::Answer | Place::HarmonyFinal => text.content.push_str(piece),
            Place::Thinking | Place::HarmonyAnalysis => text.reasoning.push_str(piece),
            Place::Unmarked => {
                text.content.push_str(piece);
                self.note_answer(piece);
            }
            Place::HarmonyHeader => {
                let room = MAX_HEADER_BYTES.saturating_sub(self.header.len());
                let kept = piece.chars().filter(char::is_ascii).take(room);
                self.header.extend(kept);
            }
            Place::HarmonyToolCall => text.tool_parts += usize::from(!piece.is_empty()),
        }
    }

    /// A whole tag has come, and is what is held.
    fn follow(&mut self, tag: &str, text: &mut Text) {
        if self.place == Place::Unmarked {
            if tag == THINK || self.is_in_a_sentence() {
                self.place = Place::Answer;
                self.release(text);
                return;
            }
            text.reasoning.push_str(&text.content);
            text.content.clear();
            text.turns_content_into_reasoning = true;
        }
        self.held.clear();
        self.place = match tag {
            THINK => Place::Thinking,
            END_THINK => Place::Answer,
            MESSAGE => channel_named_in(&std::mem::take(&mut self.header)),
            _ => Place::HarmonyHeader,
        };
    }

    /// Whether a tag that comes now is only spoken of, as in "the `</think>` tag".
    fn is_in_a_sentence(&self) -> bool {
        match self.tail {
            [before, b' '] => before.is_ascii_alphanumeric() || b",:".contains(&before),
            [b' ', b'"' | b'\''] | [_, b'`' | b'('] => true,
            _ => false,
        }
    }
}

/// A header is such as `assistant<|channel|>commentary to=functions.search`.
fn channel_named_in(header: &str) -> Place {
    let has = |word: &[u8]| header.as_bytes().windows(word.len()).any(|it| it == word);
    if has(b"to=") {
        Place::HarmonyToolCall
    } else if has(b"analysis") {
        Place::HarmonyAnalysis
    } else {
        Place::HarmonyFinal
    }
}
