//! Joins framing and dialect: bytes in, output out.

use crate::dialect::{self, Dialect, Event, Output};
use crate::framing::Framing;
use crate::json::{Index, Problem};

/// A stream in which this many events are of no dialect is not a model's.
const MAX_UNKNOWN_EVENTS: u32 = 32;

#[derive(Default)]
pub(crate) struct Decoder {
    framing: Framing,
    pub events: Events,
}

/// Reads whole events.
#[derive(Default)]
pub(crate) struct Events {
    index: Index,
    pub dialect: Option<&'static Dialect>,
    pub output: Output,
    /// Events of the current read that carried output.
    pub with_output: u32,
    unknown: u32,
    /// The limit that made us give up on the stream.
    pub limit: Option<&'static str>,
}

impl Decoder {
    pub fn push(&mut self, bytes: &[u8]) {
        self.framing.push(bytes, &mut |name, data| self.events.read(name, data));
        if self.framing.is_overfull() {
            self.events.limit = Some("event_too_large");
        }
        if self.events.limit.is_some() {
            self.framing = Framing::None;
        }
    }

    pub fn close(&mut self) {
        self.framing.close(&mut |name, data| self.events.read(name, data));
        self.framing = Framing::None;
        let Output { think_tags, content, reasoning, .. } = &mut self.events.output;
        think_tags.release(content, reasoning);
    }

    /// Whether the stream has shown that it is of no dialect.
    pub fn is_foreign(&self) -> bool {
        let has_had_its_chance = self.events.unknown >= MAX_UNKNOWN_EVENTS || matches!(self.framing, Framing::None);
        self.events.dialect.is_none() && has_had_its_chance
    }
}

impl Events {
    fn read(&mut self, name: &[u8], data: &[u8]) {
        match self.index.scan(data) {
            _ if self.limit.is_some() => return,
            Err(Problem::TooDeep) => return self.limit = Some("event_too_deep"),
            Err(Problem::TooLarge) => return self.limit = Some("event_too_large"),
            Err(Problem::NotJson) => self.output.ended |= data.trim_ascii() == b"[DONE]",
            Ok(()) => {}
        }
        let document = self.index.document(data);
        let event = Event { name, json: document.root() };
        if self.dialect.is_none() {
            self.dialect = dialect::ALL.iter().find(|dialect| (dialect.recognises)(&event));
        }
        let before = self.output.amount();
        match self.dialect {
            Some(dialect) => (dialect.read)(&event, &mut self.output),
            None => {
                self.unknown = self.unknown.saturating_add(1);
                self.output.check_for_error(&event);
            }
        }
        self.with_output += u32::from(self.output.amount() > before);
    }
}
