//! Marks and counts of the output, read by read.

use super::Options;
use super::gaps::Gaps;
use super::rhythm::Rhythm;
use crate::dialect::Output;
use crate::{Field, Reader, Record, Value};

#[derive(Default)]
pub(super) struct Tally {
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

impl Tally {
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
        self.mark(at_ms, held_since_ms, output);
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
        self.rhythm.add(
            at_ms,
            self.reasoning_chars,
            if has_content { self.content_chars } else { 0 },
        );
    }

    pub fn content_chars(&self) -> u32 {
        self.first_content_ms.map_or(0, |_| self.content_chars)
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

    fn mark(&mut self, at_ms: f64, held_since_ms: f64, output: &Output) {
        let token = &mut self.first_token_ms;
        let mut mark = |first: &mut Option<f64>, at_ms| {
            *first = Some(at_ms);
            *token = Some(token.unwrap_or(at_ms).min(at_ms));
        };
        if self.first_reasoning_ms.is_none() && is_visible(&output.text.reasoning) {
            mark(&mut self.first_reasoning_ms, at_ms);
        }
        if self.first_content_ms.is_none() && is_visible(&output.text.content) {
            let was_held = output.text.content.starts_with('<') && output.text.reasoning.is_empty();
            mark(
                &mut self.first_content_ms,
                if was_held { held_since_ms } else { at_ms },
            );
        }
        if self.first_tool_ms.is_none() && output.text.tool_parts > 0 {
            mark(&mut self.first_tool_ms, at_ms);
        }
    }

    fn write_marks_to(&self, record: &mut Record) {
        record.measure(Field::FirstTokenMs, self.first_token_ms);
        record.measure(Field::FirstReasoningMs, self.first_reasoning_ms);
        record.measure(Field::FirstContentMs, self.first_content_ms);
        record.measure(Field::FirstToolMs, self.first_tool_ms);
    }

    /// Writes what holds although the rest of the stream went unread.
    pub fn write_start_to(&self, record: &mut Record, reason: &str) {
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

    /// `cut_off_at_ms` is when an answer stopped that did not complete.
    pub fn write_to(
        &self,
        record: &mut Record,
        cut_off_at_ms: Option<f64>,
        summarised: bool,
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
        record.measure(Field::TokensPerS, self.tokens_per_s(record, summarised));
        record.set(Field::Rhythm, Value::Rhythm(self.rhythm.beats()));
    }

    fn tokens_per_s(&self, record: &Record, summarised: bool) -> Option<f64> {
        let mut tokens = record
            .number(Field::OutputTokens)
            .filter(|_| self.chunks >= 3)?;
        let mut from_ms = self.first_token_ms?;
        // With under one character a token, the reasoning that was billed is not what was streamed.
        let reasoning = record.number(Field::ReasoningTokens).unwrap_or(0.0);
        if reasoning > 0.0 && (summarised || f64::from(self.reasoning_chars) < reasoning) {
            tokens -= reasoning;
            from_ms = self
                .first_content_ms
                .or(self.first_tool_ms)?
                .min(self.first_tool_ms.unwrap_or(f64::MAX));
        }
        (tokens >= 2.0).then_some((tokens - 1.0) * 1000.0 / (self.last_token_ms? - from_ms))
    }
}

fn is_visible(text: &str) -> bool {
    text.chars().any(|character| !character.is_whitespace())
}
