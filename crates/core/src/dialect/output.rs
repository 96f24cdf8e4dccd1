//! What a dialect has found in a stream so far.

use super::markup::{Markup, Text};
use super::message_lengths::MessageLengths;
use super::repeats::Repeats;
use super::usage::Usage;
use crate::json::{Json, append_utf8};
use crate::record::{Field, Record};

/// The ways in which reasoning can come. Some servers send the same text in two of them, so only the
/// first that a stream uses is counted.
#[derive(Clone, Copy, PartialEq)]
enum ReasoningSource {
    /// A field of its own in the event.
    Field,
    /// A summary, which is shorter than what was billed.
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
    /// A message is incomplete, so a close now truncates it, even in a dialect without an end marker.
    pub is_in_mid_message: bool,
    /// Deltas have come, so a whole message would only repeat them.
    pub has_streamed: bool,
    /// How many chunks in a row have had both output and a finish reason.
    pub finishing_chunks: u32,
    /// The message under way is not the model's, but a person's or a tool's.
    pub is_in_non_model_message: bool,
    pub usage: Usage,
    /// Fields that the stream states outright: ids, the model, server timings, the error's type.
    pub stated_fields: Record,
    pub markup: Markup,
    pub message_lengths: MessageLengths,
    reasoning_source: Option<ReasoningSource>,
    content_repeats: Repeats,
    reasoning_repeats: Repeats,
    /// The piece of text that is being added. It is a field so that its allocation is reused.
    piece: String,
    /// The start of a character whose end is in the next read of plain text.
    cut_character: Vec<u8>,
    /// An earlier event has carried output.
    has_had_output: bool,
    has_id: bool,
    has_model: bool,
}

impl Output {
    /// Calls `read`, which reads one event, and returns whether that event carried output.
    pub fn read_event(&mut self, read: &mut dyn FnMut(&mut Self)) -> bool {
        let had_ended = std::mem::take(&mut self.ended);
        let amount_before = self.amount();
        read(self);
        if self.failed && !self.has_had_output {
            // Text that comes only with an error, or after it, is the error's message.
            self.text.clear();
        }
        let has_output = self.amount() > amount_before;
        self.has_had_output |= has_output;
        // An earlier end still holds, unless more output has come after it.
        if had_ended && !has_output {
            self.ended = true;
        }
        has_output
    }

    /// Adds the text that was held back, since no more will come.
    pub fn close(&mut self) {
        let false_repeats = self.reasoning_repeats.take_false_repeats();
        self.text.reasoning.push_str(&false_repeats);
        self.piece = self.content_repeats.take_false_repeats();
        self.classify_piece();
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
        if text.raw_string().is_empty() {
            return;
        }
        let first_source = *self.reasoning_source.get_or_insert(source);
        if source != first_source {
            return;
        }
        self.piece.clear();
        text.append_to(&mut self.piece);
        self.reasoning_repeats.remove_from(&mut self.piece);
        self.text.reasoning.push_str(&self.piece);
    }

    /// Adds a JSON string to the answer. This runs on every token, so the piece is decoded straight
    /// into its place, and is only taken out again if it may hold a tag or a repeat.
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
        self.classify_piece();
    }

    /// Adds answer text that is not JSON.
    pub fn add_plain(&mut self, bytes: &[u8]) {
        self.piece.clear();
        self.cut_character.extend_from_slice(bytes);
        self.cut_character = append_utf8(&self.cut_character, &mut self.piece).into();
        self.classify_piece();
    }

    /// Forgets the text so far, because the stream has turned out not to be plain text.
    pub fn forget_text(&mut self) {
        self.text.clear();
        self.cut_character.clear();
        self.markup = Markup::default();
        self.content_repeats = Repeats::default();
        self.reasoning_source = None;
        self.has_had_output = false;
    }

    /// Adds a piece of the model's text to the answer, or to the reasoning if it is marked up as that.
    fn classify_piece(&mut self) {
        let source = self.reasoning_source;
        let has_other_source = source.is_some_and(|source| source != ReasoningSource::Markup);
        if has_other_source {
            self.markup.rule_out_lone_tag();
        }
        let length = self.text.reasoning.len();
        self.markup.classify(&self.piece, &mut self.text);
        if self.text.reasoning.len() == length && !self.text.turns_content_into_reasoning {
            return;
        }
        if has_other_source {
            // The marked-up reasoning only repeats what the other source has sent.
            self.text.reasoning.truncate(length);
        } else {
            self.reasoning_source = Some(ReasoningSource::Markup);
        }
    }

    /// Adds content that is a string, or a list of text and thinking blocks.
    pub fn add_blocks(&mut self, content: Json) {
        self.add_content(content);
        for block in content.children() {
            self.add_content(block);
            match block.get("type").raw_string() {
                b"text" | b"" => self.add_content(block.get("text")),
                b"thinking" | b"reasoning" => {
                    let thinking = block.at("thinking|reasoning|summary");
                    self.add_reasoning(thinking);
                    for part in thinking.children() {
                        self.add_reasoning(part.get("text"));
                    }
                }
                _ => {}
            }
        }
    }

    pub fn add_tool_part(&mut self) {
        self.text.tool_parts += 1;
    }

    /// A number that grows with every piece of output. Comparing two tells whether output came.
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

    /// Returns false if `name` is empty or no string, so that a later event can still give one.
    fn set_name(&mut self, field: Field, name: Json) -> bool {
        let mut text = String::new();
        name.append_to(&mut text);
        let stored = if field == Field::Model {
            without_folders(&text)
        } else {
            &text
        };
        self.stated_fields.set_text(field, stored);
        !text.is_empty()
    }

    /// Sets a server's timing, given in units of `unit_ms`.
    pub fn set_timing(&mut self, field: Field, value: Option<f64>, unit_ms: f64) {
        if let Some(value) = value {
            // Rounding to the microsecond hides the floating-point error of the product.
            let microseconds = (value * unit_ms * 1000.0 + 0.5).floor();
            self.stated_fields.set_number(field, microseconds / 1000.0);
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
    if !is_path {
        return model;
    }
    let bytes = model.as_bytes();
    let trimmed = bytes.strip_suffix(b"/").unwrap_or(bytes);
    match trimmed
        .iter()
        .rposition(|&byte| byte == b'/' || byte == b'\\')
    {
        Some(separator) => model.get(separator + 1..trimmed.len()).unwrap_or(model),
        None => model,
    }
}
