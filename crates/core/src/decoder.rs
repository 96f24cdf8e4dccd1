//! Joins framing and dialect: bytes in, output out.

use crate::dialect::{self, CustomDialect, Dialect, Event, Output};
use crate::envelope::{Envelope, without_packet_header};
use crate::framing::{Framing, MAX_EVENT_BYTES};
use crate::json::{Index, Problem};

/// A stream in which this many events are of no dialect is not a model's.
const MAX_UNKNOWN_EVENTS: u32 = 32;

/// The SSE events whose data may be plain text, and the data that is not.
const TEXT_EVENTS: &str = "$event=|message|token|chunk|delta|text|content";
const NOT_TEXT: [&[u8]; 3] = [b"[DONE]", b"ping", b"keepalive"];

/// The SSE events that end a stream whose dialect has no end of its own.
const END_EVENTS: [&[u8]; 2] = [b"done", b"end"];

/// When a stream of no dialect is the answer itself.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum PlainText {
    #[default]
    Never,
    UnlessJson,
    /// Its content type says so. An answer may well begin with a bracket.
    Always,
}

#[derive(Default)]
enum Format {
    #[default]
    Unknown,
    /// Taken for plain text until a dialect shows. Waiting to be sure would stamp it late.
    Text,
    Known(&'static Dialect),
    Enveloped(Envelope),
    Custom,
}

#[derive(Default)]
pub(crate) struct Decoder {
    framing: Framing,
    pub events: Events,
}

/// Reads whole events.
#[derive(Default)]
pub(crate) struct Events {
    index: Index,
    format: Format,
    pub custom: Option<CustomDialect>,
    pub plain_text: PlainText,
    pub opens_envelopes: bool,
    pub output: Output,
    /// Events of the current read that carried output.
    pub with_output: u32,
    /// The current read has shown that what came before was not plain text after all.
    pub has_restarted: bool,
    /// The bytes themselves have been taken for the answer.
    is_raw: bool,
    unknown: u32,
    /// The limit that made us give up on the stream.
    pub limit: Option<&'static str>,
}

impl Decoder {
    pub fn push(&mut self, bytes: &[u8]) {
        self.framing
            .push(bytes, &mut |name, data| self.events.read(name, data));
        if self.framing.is_overfull() {
            self.events.limit = Some("event_too_large");
        }
        if self.events.limit.is_some() {
            self.framing = Framing::None;
        } else if self.events.is_undecided() {
            self.take_as_text(bytes);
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

    fn take_as_text(&mut self, bytes: &[u8]) {
        let events = &mut self.events;
        let is_raw = match &self.framing {
            Framing::Values(values) if values.is_sequence() => false,
            Framing::Unknown(_) | Framing::None => events.plain_text != PlainText::Never,
            Framing::Values(_) | Framing::Prefixed(_) => events.plain_text == PlainText::Always,
            Framing::Sse(..) | Framing::Frames(_) => false,
        };
        if is_raw {
            (events.format, events.is_raw, events.with_output) = (Format::Text, true, 1);
            events.output.add_plain(bytes);
        } else if events.is_raw {
            events.restart();
        }
    }

    pub fn close(&mut self) {
        self.framing
            .close(&mut |name, data| self.events.read(name, data));
        self.framing = Framing::None;
        let Output {
            think_tags,
            content,
            reasoning,
            ..
        } = &mut self.events.output;
        think_tags.release(content, reasoning);
    }

    /// Whether the stream has shown that it is of no dialect.
    pub fn is_foreign(&self) -> bool {
        let has_had_its_chance =
            self.events.unknown >= MAX_UNKNOWN_EVENTS || matches!(self.framing, Framing::None);
        matches!(self.events.format, Format::Unknown) && has_had_its_chance
    }
}

impl Events {
    /// The dialect's name, and whether it marks its end.
    pub fn dialect(&self) -> Option<(&str, bool)> {
        match &self.format {
            Format::Unknown => None,
            Format::Text => Some(("text", false)),
            Format::Known(dialect) | Format::Enveloped(Envelope { dialect, .. }) => {
                Some((dialect.name, dialect.marks_its_end))
            }
            Format::Custom => self
                .custom
                .as_ref()
                .map(|custom| (custom.name(), custom.marks_its_end())),
        }
    }

    fn is_undecided(&self) -> bool {
        matches!(self.format, Format::Unknown | Format::Text)
    }

    fn read(&mut self, name: &[u8], data: &[u8]) {
        let mut index = std::mem::take(&mut self.index);
        match if data.len() > MAX_EVENT_BYTES {
            Err(Problem::TooLarge)
        } else {
            index.scan(data)
        } {
            _ if self.limit.is_some() => return,
            Err(Problem::TooDeep) => return self.limit = Some("event_too_deep"),
            Err(Problem::TooLarge) => return self.limit = Some("event_too_large"),
            Err(Problem::NotJson) => self.output.ended |= data.trim_ascii() == b"[DONE]",
            Ok(()) => {}
        }
        let document = index.document(data);
        let event = Event {
            name,
            data,
            json: document.root(),
        };
        if self.is_undecided() {
            self.decide(&event);
        }
        let before = self.output.amount();
        match (&mut self.format, &self.custom) {
            (Format::Enveloped(envelope), _) => envelope.read(&event, &mut self.output),
            (Format::Known(dialect), _) => (dialect.read)(&event, &mut self.output),
            (Format::Custom, Some(custom)) => custom.read(&event, &mut self.output),
            _ => self.read_unknown(&event),
        }
        if END_EVENTS.contains(&name) && matches!(self.dialect(), Some((_, false))) {
            self.output.ended = true;
        }
        self.with_output += u32::from(self.output.amount() > before);
        self.index = index;
    }

    /// The app's own description goes first, and fits once it finds output.
    fn decide(&mut self, event: &Event) {
        let mut trial = Output::default();
        trial.think_tags.pass_over();
        if let Some(custom) = &self.custom {
            custom.read(event, &mut trial);
        }
        let format = if trial.amount() > 0 {
            Some(Format::Custom)
        } else if let Some(dialect) = dialect::recognise(event) {
            Some(Format::Known(dialect))
        } else if self.opens_envelopes {
            Envelope::find(event).map(Format::Enveloped)
        } else {
            None
        };
        if let Some(format) = format {
            self.restart();
            self.format = format;
        }
    }

    fn read_unknown(&mut self, event: &Event) {
        self.unknown = self.unknown.saturating_add(1);
        dialect::read_unknown(event, &mut self.output);
        if let Some(custom) = &self.custom {
            custom.read(event, &mut self.output);
        }
        let is_text = !event.json.is_container()
            && event.meets(TEXT_EVENTS)
            && !NOT_TEXT.contains(&event.data);
        if is_text && self.plain_text != PlainText::Never {
            if self.is_raw {
                self.restart();
            }
            self.format = Format::Text;
            if event.json.word().is_empty() {
                self.output.add_plain(event.data)
            } else {
                self.output.add_content(event.json)
            }
        }
    }

    fn restart(&mut self) {
        if matches!(self.format, Format::Text) {
            self.output.forget_text();
            (
                self.format,
                self.is_raw,
                self.with_output,
                self.has_restarted,
            ) = (Format::Unknown, false, 0, true);
        }
    }
}
