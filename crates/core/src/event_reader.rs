//! Detects the format of a stream from its events, and reads each event in that format.

use crate::dialect::{self, CustomDialect, Dialect, Event, Output};
use crate::envelope::Envelope;
use crate::framing::MAX_EVENT_BYTES;
use crate::json::{Index, ScanError};

/// The names of SSE events whose data may be plain text. The first one is the empty name.
const TEXT_EVENTS: &str = "$event=|message|token|chunk|delta|text|content";

/// Data that belongs to the protocol, and is never the answer's text.
const NOT_TEXT: [&[u8]; 3] = [b"[DONE]", b"ping", b"keepalive"];

/// Where JSON of no dialect may have an answer.
const ANSWER_PATHS: &str =
    "answer|text|content|response|reply|output|result|completion|generated_text|message.content";

/// The SSE events that end a stream whose dialect has no end of its own.
const END_EVENTS: [&[u8]; 2] = [b"done", b"end"];

/// When a stream of no dialect is taken for the answer itself.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum PlainText {
    #[default]
    Never,
    UnlessJson,
    /// The content type is `text/plain`. Such an answer may well begin with a bracket, as JSON does.
    Always,
}

/// What a stream has turned out to be.
#[derive(Default)]
pub(crate) enum Format {
    #[default]
    Unknown,
    /// The stream counts as plain text until a dialect shows. If we waited to be sure, its first
    /// text would be stamped late.
    Text,
    Known(&'static Dialect),
    Enveloped(Envelope),
    Custom,
    /// The stream resembles a dialect, but has shown that it is something else.
    Lookalike,
}

/// What the timeline needs to know of a stream's dialect, be it built in, custom or plain text.
pub(crate) struct DetectedDialect<'a> {
    pub name: &'a str,
    pub marks_its_end: bool,
}

#[derive(Default)]
pub(crate) struct EventReader {
    index: Index,
    pub format: Format,
    pub custom: Option<CustomDialect>,
    pub plain_text: PlainText,
    pub opens_envelopes: bool,
    pub output: Output,
    /// How many events of the current read carried output.
    pub events_with_output: u32,
    /// The current read has shown that what came before was not plain text after all.
    pub has_restarted: bool,
    /// The bytes of the body, and not the data of its events, have been taken for the answer.
    is_raw: bool,
    /// How many events were of no dialect.
    pub unknown_events: u32,
    /// An event of no dialect has had a member that may be an answer.
    pub may_hold_an_answer: bool,
    /// The limit that made us give up on the stream.
    pub exceeded_limit: Option<&'static str>,
}

impl EventReader {
    pub fn dialect(&self) -> Option<DetectedDialect<'_>> {
        match &self.format {
            Format::Unknown | Format::Lookalike => None,
            Format::Text => Some(DetectedDialect {
                name: "text",
                marks_its_end: false,
            }),
            Format::Known(dialect) | Format::Enveloped(Envelope { dialect, .. }) => {
                Some(DetectedDialect {
                    name: dialect.name,
                    marks_its_end: dialect.marks_its_end,
                })
            }
            Format::Custom => self.custom.as_ref().map(|custom| DetectedDialect {
                name: custom.name(),
                marks_its_end: custom.marks_its_end(),
            }),
        }
    }

    /// Whether a later event can still show a dialect.
    pub fn is_undecided(&self) -> bool {
        matches!(self.format, Format::Unknown | Format::Text)
    }

    /// Reads one whole event.
    pub fn read(&mut self, name: &[u8], data: &[u8]) {
        if self.exceeded_limit.is_some() {
            return;
        }
        // The event borrows the index, so the index is moved out of `self` meanwhile.
        let mut index = std::mem::take(&mut self.index);
        let scanned = if data.len() > MAX_EVENT_BYTES {
            Err(ScanError::TooLarge)
        } else {
            index.scan(data)
        };
        match scanned {
            Err(ScanError::TooDeep) => self.exceeded_limit = Some("event_too_deep"),
            Err(ScanError::TooLarge) => self.exceeded_limit = Some("event_too_large"),
            Ok(()) | Err(ScanError::NotJson) => {
                let document = index.document(data);
                let json = document.root();
                self.read_event(&Event { name, data, json });
            }
        }
        self.index = index;
    }

    /// Takes bytes of the body as the answer's text.
    pub fn read_raw_text(&mut self, bytes: &[u8]) {
        self.format = Format::Text;
        self.is_raw = true;
        self.events_with_output = 1;
        self.output.add_plain(bytes);
    }

    /// Takes back any bytes that were read with [`Self::read_raw_text`].
    pub fn discard_raw_text(&mut self) {
        if self.is_raw {
            self.discard_text();
        }
    }

    fn read_event(&mut self, event: &Event) {
        if self.is_undecided() {
            self.detect_format(event);
        }
        if self.is_undecided() {
            self.note_unknown(event);
        }
        let is_text = matches!(self.format, Format::Text) && !self.is_raw && may_be_text(event);
        let has_output = self.output.read_event(&mut |output| {
            match (&mut self.format, &self.custom) {
                (Format::Lookalike, _) => {}
                (Format::Enveloped(envelope), _) => envelope.read(event, output),
                (Format::Known(dialect), _) => (dialect.read)(event, output),
                (Format::Custom, Some(custom)) => {
                    custom.read(event, output);
                    output.check_for_error(event);
                }
                (_, custom) => {
                    dialect::read_unknown(event, output);
                    if let Some(custom) = custom {
                        custom.read(event, output);
                    }
                }
            }
            if is_text {
                add_data_as_text(event, output);
            }
        });
        if has_output {
            self.events_with_output += 1;
        }
        if self.is_generic_end(event) {
            self.output.ended = true;
        }
    }

    /// Whether the event ends the stream in a way that belongs to no one dialect.
    fn is_generic_end(&self, event: &Event) -> bool {
        if event.is_done_marker() {
            return true;
        }
        END_EVENTS.contains(&event.name)
            && self.dialect().is_some_and(|dialect| !dialect.marks_its_end)
    }

    /// The app's custom dialect is tried first. It is chosen as soon as it finds output in an event.
    fn detect_format(&mut self, event: &Event) {
        let mut trial = Output::default();
        trial.markup.ignore_tags();
        if let Some(custom) = &self.custom {
            custom.read(event, &mut trial);
        }
        let format = if trial.amount() > 0 {
            Some(Format::Custom)
        } else if dialect::is_react_flight(event) {
            Some(Format::Lookalike)
        } else if let Some(dialect) = dialect::recognise(event) {
            Some(Format::Known(dialect))
        } else if self.opens_envelopes {
            Envelope::find(event).map(Format::Enveloped)
        } else {
            None
        };
        if let Some(format) = format {
            self.discard_text();
            self.format = format;
        }
    }

    fn note_unknown(&mut self, event: &Event) {
        self.unknown_events = self.unknown_events.saturating_add(1);
        self.may_hold_an_answer |= event.meets(ANSWER_PATHS);
        if self.plain_text != PlainText::Never && may_be_text(event) {
            self.discard_raw_text();
            self.format = Format::Text;
        }
    }

    /// Starts afresh if the stream has so far been taken for plain text.
    fn discard_text(&mut self) {
        if matches!(self.format, Format::Text) {
            self.output.forget_text();
            self.format = Format::Unknown;
            self.is_raw = false;
            self.events_with_output = 0;
            self.has_restarted = true;
        }
    }
}

/// Whether the data of an event may be the answer's own text.
fn may_be_text(event: &Event) -> bool {
    !event.json.is_container() && event.meets(TEXT_EVENTS) && !NOT_TEXT.contains(&event.data)
}

/// Data that is a JSON string is decoded. Any other data is taken as it is.
fn add_data_as_text(event: &Event, output: &mut Output) {
    if event.json.raw_string().is_empty() {
        output.add_plain(event.data);
    } else {
        output.add_content(event.json);
    }
}
