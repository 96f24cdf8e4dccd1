//! Finds a dialect's events inside the messages of another protocol, such as Socket.IO's
//! `42["events", {"data": EVENT}]` or graphql-ws's `{"type": "next", "payload": {"data": {"ask": EVENT}}}`.

use crate::dialect::{self, Dialect, Event, Output};
use crate::json::Json;

/// How deep an event may lie in its envelope.
const MAX_DEPTH: usize = 5;

/// How many members of each object or list are searched. An index in a path has only one digit.
const MAX_MEMBERS: usize = 10;

/// The ways in which an envelope itself says that the answer is over.
const END_OF_ANSWER: &str = "type=complete|done|end";

/// Where a stream's events lie in its messages.
pub(crate) struct Envelope {
    /// The path from a message to its event, as [`Json::follow`] takes it.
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
        let amount_before = out.amount();
        (dialect.read)(&event, out);
        if out.amount() > amount_before {
            self.dialect = dialect;
        }
        out.ended |= event.meets("done=true");
    }
}

/// A Socket.IO packet without the type, namespace and id before its JSON. Any other message is
/// returned as it is.
pub(crate) fn without_packet_header(message: &[u8]) -> &[u8] {
    // A packet starts with Engine.IO's type 4, "message", and then Socket.IO's own type.
    let is_packet = matches!(message, [b'4', b'0'..=b'6', ..]);
    if is_packet && let Some(start) = message.iter().position(|&byte| byte == b'[') {
        return message.get(start..).unwrap_or(message);
    }
    message
}

/// Searches depth first for an event of a known dialect. On success `path` leads from `json` to it.
fn search(json: Json, path: &mut Vec<u8>, depth_left: usize) -> Option<&'static Dialect> {
    if depth_left == 0 {
        return None;
    }
    let parent_length = path.len();
    for (index_digit, member) in (b'0'..).zip(json.children().take(MAX_MEMBERS)) {
        if !member.is_container() {
            continue;
        }
        if parent_length > 0 {
            path.push(b'.');
        }
        if json.is_array() {
            path.push(index_digit);
        } else {
            path.extend_from_slice(member.key());
        }
        if let Some(dialect) = dialect::recognise(&inner_event(member)) {
            return Some(dialect);
        }
        if let Some(dialect) = search(member, path, depth_left - 1) {
            return Some(dialect);
        }
        path.truncate(parent_length);
    }
    None
}

/// Makes an event of a value inside a message. It is named `json`, like an event of JSON lines.
fn inner_event(json: Json) -> Event {
    Event {
        name: b"json",
        data: json.literal(),
        json,
    }
}
