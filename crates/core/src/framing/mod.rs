//! Cuts a stream of bytes into wire events. The framing is recognised from the first bytes, because
//! content types are weak: `application/json` and `text/plain` can both be streams.

mod frames;
mod lines;
mod sse;
mod values;

use frames::Frames;
use lines::Lines;
use sse::Sse;
use values::Values;

/// The largest event. Inline images reach several megabytes.
pub(crate) const MAX_EVENT_BYTES: usize = 8 << 20;

/// Takes an event's name (empty if it has none) and its data.
pub(crate) type Emit<'a> = &'a mut dyn FnMut(&[u8], &[u8]);

pub(crate) enum Framing {
    /// Too few bytes to tell so far.
    Unknown(Vec<u8>),
    Sse(Lines, Sse),
    Values(Values),
    /// Lines such as `0:"text"`. An event's name is the prefix with its colon.
    Prefixed(Lines),
    Frames(Frames),
    /// No framing that we know.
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
                // White space and the bytes of a byte-order mark, singly, so that a cut makes no difference.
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
            Self::Sse(lines, sse) => lines.push(bytes, &mut |line| sse.line(line, emit)),
            Self::Values(values) => values.push(bytes, emit),
            Self::Prefixed(lines) => lines.push(bytes, &mut |line| prefixed(line, emit)),
            Self::Frames(frames) => frames.push(bytes, emit),
            Self::None => {}
        }
    }

    /// Gives out a last event that lacks its terminator. It may have been cut.
    pub fn close(&mut self, emit: Emit) {
        if matches!(self, Self::Sse(..) | Self::Prefixed(_)) {
            self.push(b"\r\r", emit);
        }
    }

    /// Whether the event that is being gathered has outgrown the limit.
    pub fn is_overfull(&self) -> bool {
        let gathered = match self {
            Self::Sse(lines, sse) => lines.gathered() + sse.gathered(),
            Self::Values(values) => values.gathered(),
            Self::Prefixed(lines) => lines.gathered(),
            Self::Frames(frames) => frames.gathered(),
            Self::Unknown(_) | Self::None => 0,
        };
        gathered > MAX_EVENT_BYTES
    }
}

fn recognise(start: &[u8]) -> Option<Framing> {
    const SSE_OPENINGS: [&[u8]; 6] = [b"data:", b"event:", b"error:", b"id:", b"retry:", b":"];
    Some(match start {
        _ if SSE_OPENINGS
            .iter()
            .any(|opening| start.starts_with(opening)) =>
        {
            Framing::Sse(Lines::default(), Sse::default())
        }
        _ if SSE_OPENINGS
            .iter()
            .any(|opening| opening.starts_with(start)) =>
        {
            return None;
        }
        [b'{' | b'[', ..] => Framing::Values(Values::default()),
        [0, ..] if frames::prelude(start)?.is_some() => Framing::Frames(Frames::default()),
        [b'0'..=b'9' | b'a'..=b'k'] | [b'0'..=b'9' | b'a'..=b'k', b':'] => return None,
        [b'0'..=b'9' | b'a'..=b'k', b':', b'"' | b'{' | b'[', ..] => {
            Framing::Prefixed(Lines::default())
        }
        _ => Framing::None,
    })
}

fn prefixed(line: &[u8], emit: Emit) {
    if let Some((name @ [_, b':'], data)) = line.split_at_checked(2) {
        emit(name, data);
    }
}
