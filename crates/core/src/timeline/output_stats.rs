//! Marks and counts of the output, read by read.

use super::gaps::Gaps;
use super::options::Options;
use super::rhythm::Rhythm;
use crate::dialect::Output;
use crate::reader::Reader;
use crate::record::{Field, Record, Value};

/// An answer that came in fewer reads than this has no `tokens_per_s`.
const MIN_CHUNKS_FOR_RATE: u32 = 3;

#[derive(Default)]
pub(super) struct OutputStats {
    first_token_ms: Option<f64>,
    first_reasoning_ms: Option<f64>,
    first_content_ms: Option<f64>,
    first_tool_ms: Option<f64>,
    last_token_ms: Option<f64>,
    /// When text came that was held back because it might have been a `<think>` tag.
    held_since_ms: Option<f64>,
    chunks: u32,
    events: u32,
    reasoning_chars: u32,
    content_chars: u32,
    gaps: Gaps,
    rhythm: Rhythm,
    reader: Reader,
}

impl OutputStats {
    /// Adds one read, in which `events` events carried `output`.
    pub fn add(&mut self, at_ms: f64, output: &Output, events: u32, options: &Options) {
        let held_since_ms = self.held_since_ms.take().unwrap_or(at_ms);
        if output.markup.holds_the_start() {
            self.held_since_ms = Some(held_since_ms);
        }
        if output.text.turns_content_into_reasoning {
            self.turn_content_into_reasoning();
        }
        if output.amount() == 0 {
            return;
        }
        let mut reading_ms = 0.0;
        for character in output.text.content.chars() {
            self.content_chars = self.content_chars.saturating_add(1);
            reading_ms += options.pace.ms_for(character);
        }
        for _ in output.text.reasoning.chars() {
            self.reasoning_chars = self.reasoning_chars.saturating_add(1);
        }
        self.set_marks(at_ms, held_since_ms, output);
        // White space before the first token is no output. After it, it is a token like any other.
        if self.first_token_ms.is_none() {
            return;
        }
        if let Some(last_token_ms) = self.last_token_ms.replace(at_ms) {
            self.gaps.add(at_ms - last_token_ms, options.stall_ms);
        }
        self.chunks = self.chunks.saturating_add(1);
        self.events = self.events.saturating_add(events);
        let has_content = self.first_content_ms.is_some();
        if has_content && !output.text.content.is_empty() {
            self.reader.supply(at_ms, reading_ms);
        }
        // In a replay, leading white space must not look like the first content.
        self.rhythm
            .add(at_ms, self.reasoning_chars, self.content_chars());
    }

    /// How many characters of answer text have come. White space alone counts as none.
    pub fn content_chars(&self) -> u32 {
        if self.first_content_ms.is_some() {
            self.content_chars
        } else {
            0
        }
    }

    pub fn has_output(&self) -> bool {
        self.first_token_ms.is_some()
    }

    pub fn has_tool_call(&self) -> bool {
        self.first_tool_ms.is_some()
    }

    fn turn_content_into_reasoning(&mut self) {
        let content_chars = std::mem::take(&mut self.content_chars);
        self.reasoning_chars = self.reasoning_chars.saturating_add(content_chars);
        let first_content_ms = self.first_content_ms.take();
        self.first_reasoning_ms = self.first_reasoning_ms.or(first_content_ms);
        self.reader = Reader::default();
        self.rhythm.turn_content_into_reasoning();
    }

    /// Notes when each kind of output first came.
    fn set_marks(&mut self, at_ms: f64, held_since_ms: f64, output: &Output) {
        let text = &output.text;
        if self.first_reasoning_ms.is_none() && is_visible(&text.reasoning) {
            self.first_reasoning_ms = Some(at_ms);
            self.note_token(at_ms);
        }
        if self.first_content_ms.is_none() && is_visible(&text.content) {
            // Text that was held back as a possible tag counts from when it came.
            let was_held = text.content.starts_with('<') && text.reasoning.is_empty();
            let content_ms = if was_held { held_since_ms } else { at_ms };
            self.first_content_ms = Some(content_ms);
            self.note_token(content_ms);
        }
        if self.first_tool_ms.is_none() && text.tool_parts > 0 {
            self.first_tool_ms = Some(at_ms);
            self.note_token(at_ms);
        }
    }

    /// Keeps the earliest time of any output.
    fn note_token(&mut self, at_ms: f64) {
        let earliest_ms = self.first_token_ms.unwrap_or(at_ms).min(at_ms);
        self.first_token_ms = Some(earliest_ms);
    }

    fn write_marks_to(&self, record: &mut Record) {
        record.measure(Field::FirstTokenMs, self.first_token_ms);
        record.measure(Field::FirstReasoningMs, self.first_reasoning_ms);
        record.measure(Field::FirstContentMs, self.first_content_ms);
        record.measure(Field::FirstToolMs, self.first_tool_ms);
    }

    /// Writes the figures of a stream that was not read to its end. Only the marks are known then.
    pub fn write_partial_to(&self, record: &mut Record, reason: &str) {
        self.write_marks_to(record);
        for field in [
            Field::FirstTokenMs,
            Field::FirstContentMs,
            Field::LastTokenMs,
            Field::ContentChars,
        ] {
            if record.get(field).is_none() {
                record.set_missing(field, reason);
            }
        }
    }

    /// Writes all figures. For an answer that did not complete, `cut_off_at_ms` is when it stopped.
    pub fn write_to(
        &self,
        record: &mut Record,
        cut_off_at_ms: Option<f64>,
        output: &Output,
        options: &Options,
    ) {
        self.write_marks_to(record);
        record.set_number(Field::Chunks, self.chunks.into());
        record.set_number(Field::Events, self.events.into());
        record.set_number(Field::ContentChars, self.content_chars.into());
        record.set_number(Field::ReasoningChars, self.reasoning_chars.into());
        let Some(last_token_ms) = self.last_token_ms else {
            return;
        };
        record.measure(Field::LastTokenMs, Some(last_token_ms));
        let mut gaps = self.gaps.clone();
        if let Some(at_ms) = cut_off_at_ms {
            gaps.add(at_ms - last_token_ms, options.stall_ms);
        }
        gaps.write_to(record);
        record.measure(
            Field::ReaderStarvedMs,
            self.reader.starved_ms(cut_off_at_ms),
        );
        record.measure(Field::TokensPerS, self.tokens_per_s(record, output));
        record.set(Field::Rhythm, Value::Rhythm(self.rhythm.beats()));
    }

    fn tokens_per_s(&self, record: &Record, output: &Output) -> Option<f64> {
        if self.chunks < MIN_CHUNKS_FOR_RATE {
            return None;
        }
        let mut tokens = record.number(Field::OutputTokens)?;
        let mut from_ms = self.first_token_ms?;
        // A summary, or text with under one character a token, is not the reasoning that was billed.
        // The rate then leaves the reasoning out, and starts at the first output after it.
        let reasoning_tokens = record.number(Field::ReasoningTokens).unwrap_or(0.0);
        let is_reasoning_hidden =
            output.summarised || f64::from(self.reasoning_chars) < reasoning_tokens;
        if reasoning_tokens > 0.0 && is_reasoning_hidden {
            tokens -= reasoning_tokens;
            from_ms = match (self.first_content_ms, self.first_tool_ms) {
                (Some(content_ms), Some(tool_ms)) => content_ms.min(tool_ms),
                (content_ms, tool_ms) => content_ms.or(tool_ms)?,
            };
        }
        if tokens < 2.0 {
            return None;
        }
        let duration_ms = self.last_token_ms? - from_ms;
        Some((tokens - 1.0) * 1000.0 / duration_ms)
    }
}

fn is_visible(text: &str) -> bool {
    text.chars().any(|character| !character.is_whitespace())
}
