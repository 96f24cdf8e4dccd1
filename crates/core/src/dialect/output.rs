//! What a dialect has found in a stream so far.

use super::langgraph::Counted;
use super::markup::{Markup, Text};
use super::repeats::Repeats;
use super::usage::Usage;
use crate::json::{Json, append_utf8};
use crate::{Field, Record};

/// The ways in which reasoning can come. Some servers send the same text in two of them, so only the
/// first that a stream uses is counted.
#[derive(Clone, Copy, PartialEq)]
enum ReasoningSource {
    Field,
    /// In fewer words than were billed.
    Summary,
    /// Marked up within the answer's text.
    Markup,
}

#[derive(Default)]
pub(crate) struct Output {
    /// The output of the current read.
    pub text: Text,
    /// The dialect's end has come, and no output since.
    pub ended: bool,
    /// An error has come. An end marker after it changes nothing.
    pub failed: bool,
    /// The stream says that somebody has stopped the answer.
    pub cancelled: bool,
    /// The reasoning text is a summary, not the tokens that were billed.
    pub summarised: bool,
    /// The stream must not close now, though its dialect has no end marker.
    pub is_in_mid_message: bool,
    /// Deltas have come, so a whole message would only repeat them.
    pub has_streamed: bool,
    /// How many chunks in a row have had both output and a finish reason.
    pub finishing_chunks: u32,
    /// The message under way is not the model's, but a person's or a tool's.
    pub is_in_foreign_message: bool,
    pub usage: Usage,
    /// Fields that the stream states outright: ids, the model, server timings, the error's type.
    pub facts: Record,
    pub markup: Markup,
    pub messages: Vec<Counted>,
    reasoning_source: Option<ReasoningSource>,
    content_repeats: Repeats,
    reasoning_repeats: Repeats,
    /// The piece of text that is being added. It is kept for its memory.
    piece: String,
    /// The start of a character whose end is in the next read of plain text.
    cut_character: Vec<u8>,
    /// An earlier event has carried output.
    has_had_output: bool,
    has_id: bool,
    has_model: bool,
}

impl Output {
    /// Has `read` read one event, and returns whether that carried output.
    pub fn read_event(&mut self, read: &mut dyn FnMut(&mut Self)) -> bool {
        let had_ended = std::mem::take(&mut self.ended);
        let amount = self.amount();
        read(self);
        if self.failed && !self.has_had_output {
            // Text that comes only with an error, or after it, is the error's message.
            self.text.clear();
        }
        let has_output = self.amount() > amount;
        self.has_had_output |= has_output;
        // Output after an end shows that it was none.
        self.ended |= had_ended && !has_output;
        has_output
    }

    /// Gives out what was held back, since no more will come.
    pub fn close(&mut self) {
        let mistaken = self.reasoning_repeats.take_mistaken();
        self.text.reasoning.push_str(&mistaken);
        self.piece = self.content_repeats.take_mistaken();
        self.sort_piece();
        self.markup.release(&mut self.text);
    }

    pub fn add_reasoning(&mut self, text: Json) {
        self.add_reasoning_from(ReasoningSource::Field, text);
    }

    pub fn add_summary(&mut self, text: Json) {
        self.add_reasoning_from(ReasoningSource::Summary, text);
        self.summarised |= self.reasoning_source == Some(ReasoningSource::Summary);
    }

    fn add_reasoning_from(&mut self, source: ReasoningSource, text: Json) {
        if text.word().is_empty() || *self.reasoning_source.get_or_insert(source) != source {
            return;
        }
        self.piece.clear();
        text.append_to(&mut self.piece);
        self.reasoning_repeats.remove_from(&mut self.piece);
        self.text.reasoning.push_str(&self.piece);
    }

    /// This runs on every token, so an ordinary piece is written straight to its place.
    pub fn add_content(&mut self, text: Json) {
        let start = self.text.content.len();
        text.append_to(&mut self.text.content);
        let piece = self.text.content.get(start..).unwrap_or_default();
        if self.markup.is_plain_answer(piece) && self.content_repeats.is_plain_delta(piece) {
            self.markup.note_answer(piece);
            self.content_repeats.note(piece);
            return;
        }
        self.piece.clear();
        self.piece.push_str(piece);
        self.text.content.truncate(start);
        self.content_repeats.remove_from(&mut self.piece);
        self.sort_piece();
    }

    /// Answer text that is not JSON.
    pub fn add_plain(&mut self, bytes: &[u8]) {
        self.piece.clear();
        self.cut_character.extend_from_slice(bytes);
        self.cut_character = append_utf8(&self.cut_character, &mut self.piece).into();
        self.sort_piece();
    }

    /// What was taken for plain text was something else.
    pub fn forget_text(&mut self) {
        self.text.clear();
        self.cut_character.clear();
        self.markup = Markup::default();
        self.content_repeats = Repeats::default();
        self.reasoning_source = None;
        self.has_had_output = false;
    }

    /// Adds a piece of the model's text to the answer, or to the reasoning if it is marked up as that.
    fn sort_piece(&mut self) {
        let source = self.reasoning_source;
        let has_other_source = source.is_some_and(|it| it != ReasoningSource::Markup);
        if has_other_source {
            self.markup.rule_out_lone_tag();
        }
        let length = self.text.reasoning.len();
        self.markup.sort(&self.piece, &mut self.text);
        if self.text.reasoning.len() == length && !self.text.turns_content_into_reasoning {
            return;
        }
        if has_other_source {
            self.text.reasoning.truncate(length);
        } else {
            self.reasoning_source = Some(ReasoningSource::Markup);
        }
    }

    /// Content in the form of a string, or of a list of text and thinking blocks.
    pub fn add_blocks(&mut self, content: Json) {
        self.add_content(content);
        for block in content.children() {
            self.add_content(block);
            match block.get("type").word() {
                b"text" | b"" => self.add_content(block.get("text")),
                b"thinking" | b"reasoning" => {
                    let thinking = block.at("thinking|reasoning|summary");
                    self.add_reasoning(thinking);
                    thinking
                        .children()
                        .for_each(|part| self.add_reasoning(part.get("text")));
                }
                _ => {}
            }
        }
    }

    pub fn add_tool_if(&mut self, is_tool: bool) {
        self.text.tool_parts += usize::from(is_tool);
    }

    /// Grows with every piece of output.
    pub fn amount(&self) -> usize {
        self.text.amount()
    }

    /// The first id that is not empty counts: Azure opens without one, and Groq changes it.
    pub fn set_id(&mut self, id: Json) {
        if !self.has_id {
            self.has_id = self.set_name(Field::ResponseId, id);
        }
    }

    pub fn set_model(&mut self, model: Json) {
        if !self.has_model {
            self.has_model = self.set_name(Field::Model, model);
        }
    }

    fn set_name(&mut self, field: Field, name: Json) -> bool {
        let mut text = String::new();
        name.append_to(&mut text);
        self.facts.set_text(
            field,
            if field == Field::Model {
                without_folders(&text)
            } else {
                &text
            },
        );
        !text.is_empty()
    }

    /// Sets a server's timing, given in units of `unit_ms`.
    pub fn set_timing(&mut self, field: Field, value: Option<f64>, unit_ms: f64) {
        if let Some(value) = value {
            // To the microsecond, which hides the rounding of the product.
            self.facts
                .set_number(field, (value * unit_ms * 1000.0 + 0.5).floor() / 1000.0);
        }
    }
}

/// llama.cpp names its model by a local path, which can hold a user's name. `org/model` is kept.
fn without_folders(model: &str) -> &str {
    let is_path = model.ends_with(".gguf")
        || matches!(
            model.as_bytes(),
            [b'/' | b'.' | b'~' | b'\\', ..] | [_, b':', b'\\' | b'/', ..]
        );
    let trimmed = model
        .as_bytes()
        .strip_suffix(b"/")
        .unwrap_or(model.as_bytes());
    let start = trimmed
        .iter()
        .rposition(|&byte| byte == b'/' || byte == b'\\')
        .filter(|_| is_path);
    start
        .and_then(|start| model.get(start + 1..trimmed.len()))
        .unwrap_or(model)
}
