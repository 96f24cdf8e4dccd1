//! What a dialect has found in a stream so far.

use super::Event;
use super::langgraph::Counted;
use super::think_tags::ThinkTags;
use super::usage::Usage;
use crate::json::{Json, append_utf8};
use crate::{Field, Record};

#[derive(Default)]
pub(crate) struct Output {
    /// Reasoning text of the current read.
    pub reasoning: String,
    /// Answer text of the current read.
    pub content: String,
    /// How many parts of tool calls the current read held.
    pub tool_parts: usize,
    /// The dialect's end has come.
    pub ended: bool,
    /// An error has come. An end marker after it changes nothing.
    pub failed: bool,
    /// The reasoning text is a summary, not the tokens that were billed.
    pub summarised: bool,
    /// Deltas have come, so a whole message would only repeat them.
    pub has_streamed: bool,
    /// The message under way is not the model's, but a person's or a tool's.
    pub is_in_foreign_message: bool,
    pub usage: Usage,
    /// Fields that the stream states outright: ids, the model, server timings, the error's type.
    pub facts: Record,
    pub think_tags: ThinkTags,
    pub messages: Vec<Counted>,
    /// The start of a character whose end is in the next read of plain text.
    cut_character: Vec<u8>,
    has_id: bool,
    has_model: bool,
}

impl Output {
    pub fn add_reasoning(&mut self, text: Json) {
        text.append_to(&mut self.reasoning);
    }

    pub fn add_content(&mut self, text: Json) {
        let from = self.content.len();
        text.append_to(&mut self.content);
        self.sort_content(from);
    }

    /// Answer text that is not JSON.
    pub fn add_plain(&mut self, bytes: &[u8]) {
        let from = self.content.len();
        self.cut_character.extend_from_slice(bytes);
        self.cut_character = append_utf8(&self.cut_character, &mut self.content).into();
        self.sort_content(from);
    }

    /// What was taken for plain text was something else.
    pub fn forget_text(&mut self) {
        self.reasoning.clear();
        self.content.clear();
        self.cut_character.clear();
        self.think_tags = ThinkTags::default();
    }

    /// Moves what lies within `<think>` tags out of the answer text that was added at `from`.
    fn sort_content(&mut self, from: usize) {
        self.think_tags
            .sort(from, &mut self.content, &mut self.reasoning);
    }

    /// Content in the form of a string, or of a list of text and thinking blocks.
    pub fn add_blocks(&mut self, content: Json) {
        self.add_content(content);
        for block in content.children() {
            self.add_content(block);
            match block.get("type").word() {
                b"text" => self.add_content(block.get("text")),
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
        self.tool_parts += usize::from(is_tool);
    }

    /// Grows with every piece of output.
    pub fn amount(&self) -> usize {
        self.reasoning.len() + self.content.len() + self.tool_parts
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

    /// Marks the answer as failed if the event has one of the shapes that errors have everywhere.
    pub fn check_for_error(&mut self, event: &Event) {
        let json = event.json;
        if event.name == b"error"
            || json.get("error").is_filled()
            || json.get("type").word() == b"error"
        {
            self.fail(json.at("error.type|error.status|error.code|error_type|code"));
        }
    }

    /// Marks the answer as failed. `kind` is kept only if it is a code such as `rate_limit_error`:
    /// a message could quote the prompt.
    pub fn fail(&mut self, kind: Json) {
        self.fail_with(kind.word());
    }

    pub fn fail_with(&mut self, code: &[u8]) {
        self.failed = true;
        let is_code = code.len() <= 64
            && code
                .iter()
                .all(|&byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte));
        if is_code && self.facts.get(Field::ErrorType).is_none() {
            self.facts
                .set_text(Field::ErrorType, str::from_utf8(code).unwrap_or_default());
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
