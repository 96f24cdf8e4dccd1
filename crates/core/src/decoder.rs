//! Joins framing and dialect: it cuts bytes into events, and has those read.

use crate::envelope::without_packet_header;
use crate::event_reader::{EventReader, Format, PlainText};
use crate::framing::Framing;

/// A stream in which this many events are of no dialect is not a model's.
const MAX_UNKNOWN_EVENTS: u32 = 32;

#[derive(Default)]
pub(crate) struct Decoder {
    framing: Framing,
    pub events: EventReader,
}

impl Decoder {
    /// Takes one read of a stream, which may be cut anywhere.
    pub fn push(&mut self, bytes: &[u8]) {
        self.framing
            .push(bytes, &mut |name, data| self.events.read(name, data));
        if self.framing.is_event_too_large() {
            self.events.exceeded_limit = Some("event_too_large");
        }
        if self.events.exceeded_limit.is_some() {
            self.framing = Framing::None;
        } else if self.events.is_undecided() {
            if self.is_raw_text() {
                self.events.read_raw_text(bytes);
            } else {
                self.events.discard_raw_text();
            }
        }
    }

    /// Takes one whole message of a socket. Some servers pass server-sent events on as they are.
    pub fn push_message(&mut self, message: &[u8]) {
        if message.starts_with(b"data:") || message.starts_with(b"event:") {
            self.push(message);
            self.push(b"\n\n");
        } else {
            self.events.read(b"", without_packet_header(message));
        }
    }

    /// Whether the bytes of the body, for all that they have shown so far, are the answer itself.
    fn is_raw_text(&self) -> bool {
        if self.events.output.failed {
            // The body was the server's error, and its text is no answer.
            return false;
        }
        let plain_text = self.events.plain_text;
        match &self.framing {
            Framing::JsonObjects(objects) if objects.is_sequence() => false,
            Framing::Unknown(_) | Framing::None => plain_text != PlainText::Never,
            Framing::JsonObjects(_) | Framing::Prefixed(_) => plain_text == PlainText::Always,
            Framing::Sse(..) | Framing::AwsFrames(_) => false,
        }
    }

    pub fn close(&mut self) {
        self.framing
            .close(&mut |name, data| self.events.read(name, data));
        self.framing = Framing::None;
        self.events.output.close();
    }

    /// Whether the stream so far is one whole JSON document of no dialect.
    pub fn is_one_unknown_document(&self) -> bool {
        self.events.unknown_events == 1
            && matches!(&self.framing, Framing::JsonObjects(objects) if !objects.is_sequence())
    }

    /// Whether the stream has shown that it is of no dialect.
    pub fn is_of_no_dialect(&self) -> bool {
        match self.events.format {
            Format::Unknown => {
                self.events.unknown_events >= MAX_UNKNOWN_EVENTS
                    || matches!(self.framing, Framing::None)
            }
            Format::Lookalike => true,
            _ => false,
        }
    }
}
