//! The timeline of one answer: feed it stamped reads, get a record.

mod gaps;
mod input;
mod lumps;
mod options;
mod output_stats;
mod rhythm;

pub use input::{Channel, Ending, Millis};
use lumps::Lumps;
pub use options::{Options, STALL_MS};
use output_stats::OutputStats;

use crate::decoder::Decoder;
use crate::event_reader::PlainText;
use crate::record::{FORMAT_VERSION, Field, Outcome, Record};

/// A body that is longer than this does more than acknowledge the request.
const MAX_ACKNOWLEDGEMENT_BYTES: usize = 1024;

/// Follows one answer. Its memory does not grow with the answer's length, and it keeps no text
/// beyond the current read.
///
/// ```
/// use firstink_core::{Channel, Ending, Field, Millis, Options, Outcome, Timeline};
///
/// let mut timeline = Timeline::new(Options::default());
/// timeline.status(200);
/// // A read may end anywhere. An event counts when its last byte has come.
/// timeline.chunk(Millis(300.0), b"data: {\"choices\":[{\"delta\":");
/// timeline.chunk(Millis(320.0), b"{\"content\":\"Hi\"}}]}\n\n");
/// assert_eq!(timeline.latest(Channel::Content), "Hi");
///
/// // The server closes the stream before the dialect's end marker.
/// let record = timeline.finish(Millis(400.0), Ending::Closed);
/// assert_eq!(record.number(Field::FirstChunkMs), Some(300.0));
/// assert_eq!(record.number(Field::FirstContentMs), Some(320.0));
/// assert_eq!(record.outcome(), Some(Outcome::Truncated));
/// ```
pub struct Timeline {
    options: Options,
    decoder: Decoder,
    stats: OutputStats,
    lumps: Lumps,
    status: Option<u16>,
    first_chunk_ms: Option<f64>,
    bytes: usize,
    /// The latest timestamp. One that is earlier than this is raised to it.
    now_ms: f64,
    /// The caller has given text through [`Self::text`], so no dialect is needed.
    has_decoded_text: bool,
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
            stats: OutputStats::default(),
            status: None,
            first_chunk_ms: None,
            bytes: 0,
            now_ms: 0.0,
            has_decoded_text: false,
        }
    }

    /// Sets the HTTP status of the response.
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

    /// Adds one read of the response body, which may be cut anywhere.
    pub fn chunk(&mut self, at: Millis, bytes: &[u8]) {
        self.begin_read();
        if !bytes.is_empty() {
            self.stamp(at);
            self.bytes = self.bytes.saturating_add(bytes.len());
            self.decoder.push(bytes);
            self.update_stats();
            self.lumps.add(
                self.now_ms,
                bytes.len(),
                self.decoder.events.events_with_output,
            );
        }
    }

    /// Adds one whole message of a socket.
    pub fn message(&mut self, at: Millis, bytes: &[u8]) {
        self.begin_read();
        self.stamp(at);
        self.decoder.push_message(bytes);
        self.update_stats();
        self.lumps.add(
            self.now_ms,
            bytes.len(),
            self.decoder.events.events_with_output,
        );
    }

    /// Adds one read whose text the caller has already decoded.
    pub fn text(&mut self, at: Millis, channel: Channel, text: &str) {
        self.begin_read();
        self.stamp(at);
        self.has_decoded_text = true;
        let events = &mut self.decoder.events;
        events.events_with_output = 1;
        match channel {
            Channel::Reasoning => events.output.text.reasoning.push_str(text),
            Channel::Content => events.output.text.content.push_str(text),
        }
        self.update_stats();
    }

    /// Replaces the stream's own token counts with the four token fields of `counts`.
    pub fn usage(&mut self, counts: &Record) {
        self.decoder.events.output.usage.replace_with(counts);
    }

    /// Stops reading, because the caller has reached a limit of its own. The record's `missing` gives
    /// `reason` for the fields that stay unknown.
    pub fn give_up(&mut self, reason: &'static str) {
        self.decoder.events.exceeded_limit = Some(reason);
    }

    /// Marks the answer as complete, though its dialect has not said so. A relay may have its own
    /// way to say it.
    pub fn mark_complete(&mut self) {
        self.decoder.events.output.ended = true;
    }

    /// Takes in what is left when no more bytes will come, such as a last event without its blank
    /// line. That counts as part of the last read.
    pub fn close(&mut self) {
        self.begin_read();
        self.decoder.close();
        self.update_stats();
    }

    /// The text that the latest read carried.
    pub fn latest(&self, channel: Channel) -> &str {
        let output = &self.decoder.events.output;
        match channel {
            Channel::Reasoning => &output.text.reasoning,
            Channel::Content => &output.text.content,
        }
    }

    /// Whether the latest read has shown that the stream is not plain text after all. The caller
    /// should then discard the text of the earlier reads.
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
        self.has_decoded_text || self.decoder.events.dialect().is_some()
    }

    /// The name of the stream's dialect, once that has shown.
    pub fn dialect(&self) -> Option<&str> {
        self.decoder.events.dialect().map(|dialect| dialect.name)
    }

    /// How many characters of answer text have come. White space alone counts as none.
    pub fn content_chars(&self) -> u32 {
        self.stats.content_chars()
    }

    /// Whether any reasoning, answer text or tool call has come.
    pub fn has_output(&self) -> bool {
        self.stats.has_output()
    }

    /// Whether a tool call has come.
    pub fn has_tool_call(&self) -> bool {
        self.stats.has_tool_call()
    }

    /// Whether more bytes could tell us nothing: the stream is of no dialect, or has broken a limit.
    pub fn has_given_up(&self) -> bool {
        self.decoder.events.exceeded_limit.is_some()
            || (self.decoder.is_of_no_dialect() && !self.has_decoded_text)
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
        let mut record = events.output.stated_fields.clone();
        record.set_number(Field::V, FORMAT_VERSION.into());
        record.set_text(Field::Dialect, self.dialect().unwrap_or_default());
        record.set_text(Field::Outcome, outcome.name());
        record.measure(Field::Status, self.status.map(f64::from));
        record.measure(Field::FirstChunkMs, self.first_chunk_ms);
        record.measure(Field::TotalMs, Some(total_ms));
        events.output.usage.write_to(&mut record);
        if record.get(Field::ErrorType).is_none() {
            record.set_text(Field::ErrorType, self.error_type(outcome, ending));
        }
        match events.exceeded_limit {
            Some(limit) => self.stats.write_partial_to(&mut record, limit),
            None if self.is_model() => {
                let cut_off_at_ms = (outcome != Outcome::Completed).then_some(total_ms);
                self.stats
                    .write_to(&mut record, cut_off_at_ms, &events.output, &self.options);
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
        let marks_its_end = events
            .dialect()
            .is_some_and(|dialect| dialect.marks_its_end);
        let awaits_its_end =
            events.exceeded_limit.is_none() && (marks_its_end || events.output.is_in_mid_message);
        // What the server has said outranks the way in which the transport stopped.
        if self.has_error_status() || events.output.failed {
            return Outcome::Error;
        }
        if events.output.cancelled {
            return Outcome::Aborted;
        }
        if events.output.ended {
            return Outcome::Completed;
        }
        match ending {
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
            Outcome::Error if self.has_error_status() => "http",
            Outcome::Error if self.decoder.events.output.failed => "stream",
            Outcome::Error if ending == Ending::TimedOut => "timeout",
            Outcome::Error | Outcome::Truncated if ending == Ending::Failed => "network",
            _ => "",
        }
    }

    fn has_error_status(&self) -> bool {
        self.status.is_some_and(|status| status >= 400)
    }

    fn begin_read(&mut self) {
        let events = &mut self.decoder.events;
        events.events_with_output = 0;
        events.has_restarted = false;
        events.output.text.clear();
    }

    fn stamp(&mut self, at: Millis) {
        self.now_ms = self.now_ms.max(at.0);
        self.first_chunk_ms.get_or_insert(self.now_ms);
    }

    fn update_stats(&mut self) {
        let events = &self.decoder.events;
        if events.has_restarted {
            self.stats = OutputStats::default();
        }
        self.stats.add(
            self.now_ms,
            &events.output,
            events.events_with_output,
            &self.options,
        );
    }
}
