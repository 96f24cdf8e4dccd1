//! The timeline of one answer: feed it stamped reads, get a record.

mod gaps;
mod lumps;
mod rhythm;
mod tally;

use lumps::Lumps;
pub use rhythm::MAX_BEATS;
use tally::Tally;

use crate::decoder::{Decoder, PlainText};
use crate::{CustomDialect, FORMAT_VERSION, Field, Outcome, Pace, Record};

/// A longer body is no mere acknowledgement.
const MAX_ACKNOWLEDGEMENT_BYTES: usize = 1024;

/// Milliseconds from the start of the request.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Millis(pub f64);

/// How a stream stopped, as its transport saw it. The record's outcome also depends on the bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// The server closed it.
    Closed,
    /// The connection failed.
    Failed,
    /// The app's own time limit ran out.
    TimedOut,
    /// The app cancelled it.
    Aborted,
    /// Nobody is looking any more. Also stands for "still open" in a snapshot.
    Abandoned,
}

/// The two kinds of text that a model streams.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channel {
    /// Thinking, or a summary of it.
    Reasoning,
    /// The answer.
    Content,
}

/// A gap that is longer than this is a stall, unless [`Options::stall_ms`] says otherwise.
pub const STALL_MS: f64 = 1_000.0;

/// Settings of a [`Timeline`].
#[non_exhaustive]
pub struct Options {
    /// A gap above this is a stall.
    pub stall_ms: f64,
    /// How fast the reader reads.
    pub pace: Pace,
    /// The app's own events. They are tried before the dialects that firstink knows.
    pub dialect: Option<CustomDialect>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            stall_ms: STALL_MS,
            pace: Pace::default(),
            dialect: None,
        }
    }
}

/// Follows one answer. Its memory does not grow with the answer's length, and it keeps no text
/// beyond the current read.
pub struct Timeline {
    options: Options,
    decoder: Decoder,
    tally: Tally,
    lumps: Lumps,
    status: Option<u16>,
    first_chunk_ms: Option<f64>,
    bytes: usize,
    /// The latest stamp. Later ones are not allowed to be earlier.
    now_ms: f64,
    is_by_hand: bool,
}

impl Timeline {
    /// Starts the timeline of a request that has just been sent.
    pub fn new(mut options: Options) -> Self {
        let mut decoder = Decoder::default();
        decoder.events.custom = options.dialect.take();
        Self {
            options,
            decoder,
            lumps: Lumps::default(),
            tally: Tally::default(),
            status: None,
            first_chunk_ms: None,
            bytes: 0,
            now_ms: 0.0,
            is_by_hand: false,
        }
    }

    /// The HTTP status of the response.
    pub fn status(&mut self, status: u16) {
        self.status = Some(status);
    }

    /// Says that this request is known to be a model's, so that a body of no dialect is taken for the
    /// answer itself. `content_type` may be empty.
    pub fn accept_plain_text(&mut self, content_type: &str) {
        let is_text = content_type.starts_with("text/plain");
        self.decoder.events.plain_text = if is_text {
            PlainText::Always
        } else {
            PlainText::UnlessJson
        };
    }

    /// Says that a dialect's events may lie inside the messages of another protocol, such as
    /// Socket.IO or graphql-ws.
    pub fn open_envelopes(&mut self) {
        self.decoder.events.opens_envelopes = true;
    }

    /// Says that the caller could not read until now. What has piled up meanwhile was not held back
    /// by anything on the way.
    pub fn was_blocked_until(&mut self, at: Millis) {
        self.lumps.blocked_until_ms = Some(at.0);
    }

    /// One read of the response body, cut anywhere.
    pub fn chunk(&mut self, at: Millis, bytes: &[u8]) {
        self.begin_read();
        if !bytes.is_empty() {
            self.stamp(at);
            self.bytes = self.bytes.saturating_add(bytes.len());
            self.decoder.push(bytes);
            self.count();
            self.lumps
                .add(self.now_ms, bytes.len(), self.decoder.events.with_output);
        }
    }

    /// One whole message of a socket.
    pub fn message(&mut self, at: Millis, bytes: &[u8]) {
        self.begin_read();
        self.stamp(at);
        self.decoder.push_message(bytes);
        self.count();
        self.lumps
            .add(self.now_ms, bytes.len(), self.decoder.events.with_output);
    }

    /// One read whose text the caller has already decoded.
    pub fn text(&mut self, at: Millis, channel: Channel, text: &str) {
        self.begin_read();
        self.stamp(at);
        self.is_by_hand = true;
        let events = &mut self.decoder.events;
        events.with_output = 1;
        match channel {
            Channel::Reasoning => events.output.text.reasoning.push_str(text),
            Channel::Content => events.output.text.content.push_str(text),
        }
        self.count();
    }

    /// Token counts that the caller knows, in the four token fields of `counts`. They replace the
    /// stream's own.
    pub fn usage(&mut self, counts: &Record) {
        self.decoder.events.output.usage.replace_with(counts);
    }

    /// Reads no further, because a limit of the caller's is reached. What is unknown then has
    /// `reason` in `missing`.
    pub fn give_up(&mut self, reason: &'static str) {
        self.decoder.events.limit = Some(reason);
    }

    /// The answer is complete, though its dialect has not said so. A relay may have its own way to say it.
    pub fn mark_complete(&mut self) {
        self.decoder.events.output.ended = true;
    }

    /// Takes in what is left when no more bytes will come, such as a last event without its blank
    /// line. That counts as part of the last read.
    pub fn close(&mut self) {
        self.begin_read();
        self.decoder.close();
        self.count();
    }

    /// The text that the latest read carried.
    pub fn latest(&self, channel: Channel) -> &str {
        let output = &self.decoder.events.output;
        match channel {
            Channel::Reasoning => &output.text.reasoning,
            Channel::Content => &output.text.content,
        }
    }

    /// Whether the latest read has shown that the text before it was no plain text, and is void.
    pub fn has_restarted(&self) -> bool {
        self.decoder.events.has_restarted
    }

    /// Whether the latest read has shown that the answer text before it was reasoning, as a lone
    /// `</think>` does.
    pub fn has_turned_content_into_reasoning(&self) -> bool {
        self.decoder.events.output.text.turns_content_into_reasoning
    }

    /// Whether the body so far is JSON that only acknowledges the request, such as `{"task_id":"7"}`.
    /// The answer then comes another way. Ask before [`close`](Self::close).
    pub fn is_acknowledgement(&self) -> bool {
        self.decoder.is_one_unknown_document()
            && self.bytes <= MAX_ACKNOWLEDGEMENT_BYTES
            && !self.is_model()
            && !self.decoder.events.may_hold_an_answer
            && self.outcome(Ending::Closed) == Outcome::Completed
    }

    /// Whether the stream has shown that it is a model's.
    pub fn is_model(&self) -> bool {
        self.is_by_hand || self.decoder.events.dialect().is_some()
    }

    /// The name of the stream's dialect, once that has shown.
    pub fn dialect(&self) -> Option<&str> {
        self.decoder.events.dialect().map(|(name, _)| name)
    }

    /// How many characters of answer text have come. White space alone counts as none.
    pub fn content_chars(&self) -> u32 {
        self.tally.content_chars()
    }

    /// Whether any reasoning, answer text or tool call has come.
    pub fn has_output(&self) -> bool {
        self.tally.has_output()
    }

    /// Whether a tool call has come.
    pub fn has_tool_call(&self) -> bool {
        self.tally.has_tool_call()
    }

    /// Whether more bytes could tell us nothing: the stream is of no dialect, or has broken a limit.
    pub fn has_given_up(&self) -> bool {
        self.decoder.events.limit.is_some() || (self.decoder.is_foreign() && !self.is_by_hand)
    }

    /// Whether the dialect's end or an error has come.
    pub fn has_ended(&self) -> bool {
        let output = &self.decoder.events.output;
        output.ended || output.failed || output.cancelled
    }

    /// Closes the stream and gives its record.
    pub fn finish(mut self, at: Millis, ending: Ending) -> Record {
        self.close();
        self.record(at, ending)
    }

    /// The record as it would be if the stream stopped now.
    pub fn record(&self, at: Millis, ending: Ending) -> Record {
        let events = &self.decoder.events;
        let total_ms = at.0.max(self.now_ms);
        let outcome = self.outcome(ending);
        let mut record = events.output.facts.clone();
        record.set_number(Field::V, FORMAT_VERSION.into());
        record.set_text(
            Field::Dialect,
            events.dialect().map_or("", |(name, _)| name),
        );
        record.set_text(Field::Outcome, outcome.name());
        record.measure(Field::Status, self.status.map(f64::from));
        record.measure(Field::FirstChunkMs, self.first_chunk_ms);
        record.measure(Field::TotalMs, Some(total_ms));
        events.output.usage.write_to(&mut record);
        if record.get(Field::ErrorType).is_none() {
            record.set_text(Field::ErrorType, self.error_type(outcome, ending));
        }
        match events.limit {
            Some(limit) => self.tally.write_start_to(&mut record, limit),
            None if self.is_model() => {
                let cut_off_at_ms = (outcome != Outcome::Completed).then_some(total_ms);
                self.tally.write_to(
                    &mut record,
                    cut_off_at_ms,
                    events.output.summarised,
                    &self.options,
                );
                record.set_text(Field::Buffered, self.lumps.verdict());
            }
            None if outcome == Outcome::Completed => {
                record.set_missing(Field::FirstTokenMs, "unknown_dialect")
            }
            None => {}
        }
        record
    }

    /// The outcome that the answer has if its stream stops like this.
    pub fn outcome(&self, ending: Ending) -> Outcome {
        let events = &self.decoder.events;
        let marks_its_end = matches!(events.dialect(), Some((_, true)));
        let awaits_its_end =
            events.limit.is_none() && (marks_its_end || events.output.is_in_mid_message);
        match ending {
            _ if self.is_refused() || events.output.failed => Outcome::Error,
            _ if events.output.cancelled => Outcome::Aborted,
            _ if events.output.ended => Outcome::Completed,
            Ending::TimedOut => Outcome::Error,
            Ending::Aborted => Outcome::Aborted,
            Ending::Abandoned => Outcome::Abandoned,
            Ending::Failed if self.status.is_none() && self.first_chunk_ms.is_none() => {
                Outcome::Error
            }
            // WebKit reports a cut connection as a clean close, so both must mean the same.
            Ending::Failed => Outcome::Truncated,
            Ending::Closed if awaits_its_end => Outcome::Truncated,
            Ending::Closed => Outcome::Completed,
        }
    }

    fn error_type(&self, outcome: Outcome, ending: Ending) -> &'static str {
        match outcome {
            Outcome::Error if self.is_refused() => "http",
            Outcome::Error if self.decoder.events.output.failed => "stream",
            Outcome::Error if ending == Ending::TimedOut => "timeout",
            Outcome::Error | Outcome::Truncated if ending == Ending::Failed => "network",
            _ => "",
        }
    }

    fn is_refused(&self) -> bool {
        self.status.is_some_and(|status| status >= 400)
    }

    fn begin_read(&mut self) {
        let events = &mut self.decoder.events;
        events.with_output = 0;
        events.has_restarted = false;
        events.output.text.clear();
    }

    fn stamp(&mut self, at: Millis) {
        self.now_ms = self.now_ms.max(at.0);
        self.first_chunk_ms.get_or_insert(self.now_ms);
    }

    fn count(&mut self) {
        let events = &self.decoder.events;
        if events.has_restarted {
            self.tally = Tally::default();
        }
        self.tally.add(
            self.now_ms,
            &events.output,
            events.with_output,
            &self.options,
        );
    }
}
