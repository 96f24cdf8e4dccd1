//! Finds a dialect's events inside the messages of another protocol, such as Socket.IO's
//! `42["events", {"data": EVENT}]` or graphql-ws's `{"type": "next", "payload": {"data": {"ask": EVENT}}}`.

use crate::dialect::{self, Dialect, Event, Output};
use crate::json::Json;

/// How deep an event may lie in its envelope.
const MAX_DEPTH: usize = 5;

/// How many members of each object or list are searched.
const MAX_MEMBERS: usize = 10;

/// The ways in which an envelope itself says that the answer is over.
const END_OF_ANSWER: &str = "type=complete|done|end";

/// Where a stream's events lie in its messages.
pub(crate) struct Envelope {
    path: Vec<u8>,
    /// The dialect of the latest output. One envelope may hold several.
    pub dialect: &'static Dialect,
}

impl Envelope {
    /// The envelope of this message, if it holds an event of a known dialect.
    pub fn find(message: &Event) -> Option<Self> {
        let mut path = Vec::new();
        let dialect = search(message.json, &mut path, MAX_DEPTH)?;
        Some(Self { path, dialect })
    }

    /// Reads the event in a message, if there is one.
    pub fn read(&mut self, message: &Event, out: &mut Output) {
        let json = message.json.follow(&self.path);
        if json.is_null() {
            out.check_for_error(message);
            out.ended |= message.meets(END_OF_ANSWER);
            return;
        }
        let event = inner_event(json);
        let dialect = dialect::recognise(&event).unwrap_or(self.dialect);
        let amount = out.amount();
        (dialect.read)(&event, out);
        if out.amount() > amount {
            self.dialect = dialect;
        }
        out.ended |= event.meets("done=true");
    }
}

/// A Socket.IO packet without the type, namespace and id before its JSON. Any other message is
/// returned as it is.
pub(crate) fn without_packet_header(message: &[u8]) -> &[u8] {
    let start = message.iter().position(|&byte| byte == b'[');
    match (message, start) {
        ([b'4', b'0'..=b'6', ..], Some(start)) => message.get(start..).unwrap_or(message),
        _ => message,
    }
}

/// Searches depth first. On success `path` leads from `json` to the event.
fn search(json: Json, path: &mut Vec<u8>, depth: usize) -> Option<&'static Dialect> {
    let length = path.len();
    let members = (b'0'..).zip(json.children().take(MAX_MEMBERS));
    for (digit, member) in members.filter(|(_, member)| depth > 0 && member.is_container()) {
        if length > 0 {
            path.push(b'.');
        }
        if json.is_array() {
            path.push(digit);
        } else {
            path.extend_from_slice(member.key());
        }
        let found =
            dialect::recognise(&inner_event(member)).or_else(|| search(member, path, depth - 1));
        if found.is_some() {
            return found;
        }
        path.truncate(length);
    }
    None
}

/// An event is named as one of JSON lines would be.
fn inner_event(json: Json) -> Event {
    Event {
        name: b"json",
        data: json.literal(),
        json,
    }
}
