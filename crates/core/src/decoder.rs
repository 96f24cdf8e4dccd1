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

/// Where JSON of no dialect may have an answer.
const ANSWER_PATHS: &str =
    "answer|text|content|response|reply|output|result|completion|generated_text|message.content";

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
    /// It has shown that it only resembles a dialect.
    Foreign,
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
    /// An event of no dialect has had a member that may be an answer.
    pub may_hold_an_answer: bool,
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
            // The body was the server's error, and its text is no answer.
            _ if events.output.failed => false,
            Framing::Values(values) if values.is_sequence() => false,
            Framing::Unknown(_) | Framing::None => events.plain_text != PlainText::Never,
            Framing::Values(_) | Framing::Prefixed(_) => events.plain_text == PlainText::Always,
            Framing::Sse(..) | Framing::Frames(_) => false,
        };
        if is_raw {
            events.format = Format::Text;
            events.is_raw = true;
            events.with_output = 1;
            events.output.add_plain(bytes);
        } else if events.is_raw {
            events.restart();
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
        self.events.unknown == 1
            && matches!(&self.framing, Framing::Values(values) if !values.is_sequence())
    }

    /// Whether the stream has shown that it is of no dialect.
    pub fn is_foreign(&self) -> bool {
        let has_had_its_chance =
            self.events.unknown >= MAX_UNKNOWN_EVENTS || matches!(self.framing, Framing::None);
        match self.events.format {
            Format::Unknown => has_had_its_chance,
            Format::Foreign => true,
            _ => false,
        }
    }
}

impl Events {
    /// The dialect's name, and whether it marks its end.
    pub fn dialect(&self) -> Option<(&str, bool)> {
        match &self.format {
            Format::Unknown | Format::Foreign => None,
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
        if self.limit.is_some() {
            return;
        }
        let mut index = std::mem::take(&mut self.index);
        let scanned = if data.len() > MAX_EVENT_BYTES {
            Err(Problem::TooLarge)
        } else {
            index.scan(data)
        };
        match scanned {
            Err(Problem::TooDeep) => self.limit = Some("event_too_deep"),
            Err(Problem::TooLarge) => self.limit = Some("event_too_large"),
            Ok(()) | Err(Problem::NotJson) => {
                let document = index.document(data);
                let json = document.root();
                self.read_event(&Event { name, data, json });
            }
        }
        self.index = index;
    }

    fn read_event(&mut self, event: &Event) {
        if self.is_undecided() {
            self.decide(event);
        }
        if self.is_undecided() {
            self.note_unknown(event);
        }
        let is_text = matches!(self.format, Format::Text) && !self.is_raw && is_text(event);
        let has_output = self.output.read_event(&mut |output| {
            match (&mut self.format, &self.custom) {
                (Format::Foreign, _) => {}
                (Format::Enveloped(envelope), _) => envelope.read(event, output),
                (Format::Known(dialect), _) => (dialect.read)(event, output),
                (Format::Custom, Some(custom)) => {
                    custom.read(event, output);
                    output.check_for_error(event);
                }
                (_, custom) => {
                    dialect::read_unknown(event, output);
                    custom.iter().for_each(|custom| custom.read(event, output));
                }
            }
            if is_text && event.json.word().is_empty() {
                output.add_plain(event.data);
            } else if is_text {
                output.add_content(event.json);
            }
        });
        self.with_output += u32::from(has_output);
        let is_end_event = END_EVENTS.contains(&event.name);
        self.output.ended |=
            event.is_done_marker() || (is_end_event && matches!(self.dialect(), Some((_, false))));
    }

    /// The app's own description goes first, and fits once it finds output.
    fn decide(&mut self, event: &Event) {
        let mut trial = Output::default();
        trial.markup.pass_over();
        if let Some(custom) = &self.custom {
            custom.read(event, &mut trial);
        }
        let format = if trial.amount() > 0 {
            Some(Format::Custom)
        } else if dialect::is_react_flight(event) {
            Some(Format::Foreign)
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

    fn note_unknown(&mut self, event: &Event) {
        self.unknown = self.unknown.saturating_add(1);
        self.may_hold_an_answer |= event.meets(ANSWER_PATHS);
        if self.plain_text != PlainText::Never && is_text(event) {
            if self.is_raw {
                self.restart();
            }
            self.format = Format::Text;
        }
    }

    fn restart(&mut self) {
        if matches!(self.format, Format::Text) {
            self.output.forget_text();
            self.format = Format::Unknown;
            self.is_raw = false;
            self.with_output = 0;
            self.has_restarted = true;
        }
    }
}

/// Whether the data of an event may be the answer's own text.
fn is_text(event: &Event) -> bool {
    !event.json.is_container() && event.meets(TEXT_EVENTS) && !NOT_TEXT.contains(&event.data)
}
