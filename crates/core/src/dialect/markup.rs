//! Separates the answer from reasoning that is marked up inside the same text: `<think>…</think>`, a
//! lone `</think>` whose opening tag was part of the prompt, and the channels of OpenAI's harmony
//! format. A tag may be split over events.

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
enum State {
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

impl State {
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
    /// How many parts of tool calls the read held.
    pub tool_parts: usize,
    /// The read has shown that the answer text of all earlier reads was reasoning.
    pub turns_content_into_reasoning: bool,
}

impl Text {
    pub fn clear(&mut self) {
        self.reasoning.clear();
        self.content.clear();
        self.tool_parts = 0;
        self.turns_content_into_reasoning = false;
    }

    /// A number that grows with every piece of output. Comparing two tells whether output came.
    pub fn amount(&self) -> usize {
        self.reasoning.len() + self.content.len() + self.tool_parts
    }
}

#[derive(Default)]
pub(crate) struct Markup {
    state: State,
    /// Text that is held back, because it may be the start of a tag.
    held: String,
    /// The header of the current harmony message.
    header: String,
    /// The last two bytes of unmarked text.
    tail: [u8; 2],
}

impl Markup {
    /// Adds a new piece of the model's text to the reasoning or to the answer in `text`.
    pub fn classify(&mut self, piece: &str, text: &mut Text) {
        let can_skip_tag_search = !matches!(self.state, State::Start) && self.held.is_empty();
        if can_skip_tag_search && !piece.as_bytes().contains(&b'<') {
            self.write(piece, text);
            return;
        }
        for character in piece.chars() {
            // Every tag has one `<`, at its start.
            if character == '<' {
                self.release(text);
            }
            self.held.push(character);
            let mut tags = self.state.tags().iter();
            match tags.find(|tag| tag.starts_with(&self.held)) {
                Some(tag) if tag.len() == self.held.len() => self.apply_tag(tag, text),
                Some(_) => {}
                None => self.release(text),
            }
        }
    }

    /// Whether a piece belongs to the answer as it stands.
    pub fn is_plain_answer(&self, piece: &str) -> bool {
        matches!(self.state, State::Unmarked | State::Answer)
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

    /// Treats all further text as the answer, whatever tags it has.
    pub fn ignore_tags(&mut self) {
        self.state = State::Answer;
    }

    /// Stops waiting for a lone `</think>`. The stream has its reasoning in a field of its own, so
    /// the text so far was the answer.
    pub fn rule_out_lone_tag(&mut self) {
        if self.state == State::Unmarked {
            self.state = State::Answer;
        }
    }

    /// Writes the text that was held back, which has turned out to be no tag.
    pub fn release(&mut self, text: &mut Text) {
        let held = std::mem::take(&mut self.held);
        self.write(&held, text);
    }

    /// Whether text is held back that may yet turn out to be the start of the answer.
    pub fn holds_the_start(&self) -> bool {
        self.state == State::Start && !self.held.is_empty()
    }

    fn write(&mut self, piece: &str, text: &mut Text) {
        if self.state == State::Start && !piece.trim_ascii().is_empty() {
            self.state = State::Unmarked;
        }
        match self.state {
            State::Start | State::Answer | State::HarmonyFinal => text.content.push_str(piece),
            State::Thinking | State::HarmonyAnalysis => text.reasoning.push_str(piece),
            State::Unmarked => {
                text.content.push_str(piece);
                self.note_answer(piece);
            }
            State::HarmonyHeader => {
                let room = MAX_HEADER_BYTES.saturating_sub(self.header.len());
                let kept = piece.chars().filter(char::is_ascii).take(room);
                self.header.extend(kept);
            }
            State::HarmonyToolCall => {
                if !piece.is_empty() {
                    text.tool_parts += 1;
                }
            }
        }
    }

    /// Changes the state for a whole tag, which is the text in `held`.
    fn apply_tag(&mut self, tag: &str, text: &mut Text) {
        if self.state == State::Unmarked {
            if tag == THINK || self.is_in_a_sentence() {
                self.state = State::Answer;
                self.release(text);
                return;
            }
            text.reasoning.push_str(&text.content);
            text.content.clear();
            text.turns_content_into_reasoning = true;
        }
        self.held.clear();
        self.state = match tag {
            THINK => State::Thinking,
            END_THINK => State::Answer,
            MESSAGE => channel_named_in(&std::mem::take(&mut self.header)),
            _ => State::HarmonyHeader,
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

/// Reads a header such as `assistant<|channel|>commentary to=functions.search`.
fn channel_named_in(header: &str) -> State {
    let has = |word: &[u8]| {
        header
            .as_bytes()
            .windows(word.len())
            .any(|part| part == word)
    };
    if has(b"to=") {
        State::HarmonyToolCall
    } else if has(b"analysis") {
        State::HarmonyAnalysis
    } else {
        State::HarmonyFinal
    }
}
