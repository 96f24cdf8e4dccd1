//! Cuts a stream of bytes into wire events. The framing is recognised from the first bytes, because
//! content types are weak: `application/json` and `text/plain` can both be streams.

mod aws_frames;
mod emit;
mod json_objects;
mod lines;
mod sse;

use aws_frames::{AwsFrames, Prelude, read_prelude};
use emit::Emit;
use json_objects::JsonObjects;
use lines::Lines;
use sse::Sse;

/// The largest event. Inline images reach several megabytes.
pub(crate) const MAX_EVENT_BYTES: usize = 8 << 20;

pub(crate) enum Framing {
    /// Too few bytes have come to tell the framing. They are kept here.
    Unknown(Vec<u8>),
    Sse(Lines, Sse),
    JsonObjects(JsonObjects),
    /// Lines such as `0:"text"`. An event's name is the prefix with its colon.
    Prefixed(Lines),
    AwsFrames(AwsFrames),
    /// The stream has no framing that we know, or is not read any further.
    None,
}

impl Default for Framing {
    fn default() -> Self {
        Self::Unknown(Vec::new())
    }
}

impl Framing {
    pub fn push(&mut self, bytes: &[u8], emit: Emit) {
        match self {
            Self::Unknown(opening) => {
                opening.extend_from_slice(bytes);
                let opening = std::mem::take(opening);
                // Skip white space and a byte-order mark. The mark is skipped byte by byte, so it
                // does not matter if a read ends inside it.
                let mut start = &opening[..];
                while let [b' ' | b'\t' | b'\r' | b'\n' | 0xef | 0xbb | 0xbf, rest @ ..] = start {
                    start = rest;
                }
                match recognise(start) {
                    Some(framing) => {
                        *self = framing;
                        self.push(start, emit);
                    }
                    // White space is dropped, so that keep-alive newlines cannot pile up.
                    None => *self = Self::Unknown(start.to_vec()),
                }
            }
            Self::Sse(lines, sse) => lines.push(bytes, &mut |line| sse.read_line(line, emit)),
            Self::JsonObjects(objects) => objects.push(bytes, emit),
            Self::Prefixed(lines) => lines.push(bytes, &mut |line| read_prefixed_line(line, emit)),
            Self::AwsFrames(frames) => frames.push(bytes, emit),
            Self::None => {}
        }
    }

    /// Emits a last event that lacks its terminator. That event may be incomplete.
    pub fn close(&mut self, emit: Emit) {
        if matches!(self, Self::Sse(..) | Self::Prefixed(_)) {
            // The first CR ends the line, and the second one ends an SSE event.
            self.push(b"\r\r", emit);
        }
    }

    /// Whether the event that is being buffered is larger than [`MAX_EVENT_BYTES`].
    pub fn is_event_too_large(&self) -> bool {
        let buffered_bytes = match self {
            Self::Sse(lines, sse) => lines.buffered_bytes() + sse.buffered_bytes(),
            Self::JsonObjects(objects) => objects.buffered_bytes(),
            Self::Prefixed(lines) => lines.buffered_bytes(),
            Self::AwsFrames(frames) => frames.buffered_bytes(),
            Self::Unknown(_) | Self::None => 0,
        };
        buffered_bytes > MAX_EVENT_BYTES
    }
}

/// The framing of a stream that begins with `start`, or `None` if more bytes are needed to tell.
fn recognise(start: &[u8]) -> Option<Framing> {
    const SSE_OPENINGS: [&[u8]; 6] = [b"data:", b"event:", b"error:", b"id:", b"retry:", b":"];
    if SSE_OPENINGS
        .iter()
        .any(|opening| start.starts_with(opening))
    {
        return Some(Framing::Sse(Lines::default(), Sse::default()));
    }
    let may_become_sse = SSE_OPENINGS
        .iter()
        .any(|opening| opening.starts_with(start));
    if may_become_sse {
        return None;
    }
    match start {
        [b'{' | b'[', ..] => Some(Framing::JsonObjects(JsonObjects::default())),
        [0, ..] => match read_prelude(start) {
            Prelude::Incomplete => None,
            Prelude::Invalid => Some(Framing::None),
            Prelude::Valid { .. } => Some(Framing::AwsFrames(AwsFrames::default())),
        },
        // The AI SDK's prefixes are a digit or a letter up to `k`, with a colon and then JSON.
        [b'0'..=b'9' | b'a'..=b'k'] | [b'0'..=b'9' | b'a'..=b'k', b':'] => None,
        [b'0'..=b'9' | b'a'..=b'k', b':', b'"' | b'{' | b'[', ..] => {
            Some(Framing::Prefixed(Lines::default()))
        }
        _ => Some(Framing::None),
    }
}

fn read_prefixed_line(line: &[u8], emit: Emit) {
    if let Some((name @ [_, b':'], data)) = line.split_at_checked(2) {
        emit(name, data);
    }
}
