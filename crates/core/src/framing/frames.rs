//! Amazon's binary event stream. A frame is its length, the length of its headers, a checksum of
//! those two, the headers, a JSON payload and another checksum. The transport has checked the bytes
//! already, so only the first checksum is used, as a signature.

use super::Emit;
use crate::json::Index;

const PRELUDE_BYTES: usize = 12;

#[derive(Default)]
pub(crate) struct Frames {
    gathered: Vec<u8>,
    index: Index,
    is_broken: bool,
}

/// The frame's length and that of its headers, if these bytes begin a frame. `None` if too few have come.
pub(super) fn prelude(bytes: &[u8]) -> Option<Option<(usize, usize)>> {
    let (&[total, headers, checksum], _) = bytes.as_chunks::<4>().0.split_first_chunk()?;
    let [total, headers] = [total, headers].map(|number| u32::from_be_bytes(number) as usize);
    let is_sound = total
        .checked_sub(PRELUDE_BYTES + 4)
        .is_some_and(|room| room >= headers);
    Some(
        (is_sound && crc32(bytes.get(..8)?) == u32::from_be_bytes(checksum))
            .then_some((total, headers)),
    )
}

fn crc32(bytes: &[u8]) -> u32 {
    !bytes.iter().fold(!0, |crc, &byte| {
        (0..8).fold(crc ^ u32::from(byte), |crc, _| {
            (crc >> 1) ^ (0xedb8_8320 * (crc & 1))
        })
    })
}

impl Frames {
    /// Events are named `:TYPE`, and exceptions `:!TYPE`.
    pub fn push(&mut self, bytes: &[u8], emit: Emit) {
        if self.is_broken {
            return;
        }
        self.gathered.extend_from_slice(bytes);
        let mut rest = &self.gathered[..];
        while let Some(lengths) = prelude(rest) {
            // There is no way to find the next frame.
            let Some((total, headers)) = lengths else {
                return self.is_broken = true;
            };
            let Some((frame, later)) = rest.split_at_checked(total) else {
                break;
            };
            let name = name(
                frame
                    .get(PRELUDE_BYTES..PRELUDE_BYTES + headers)
                    .unwrap_or_default(),
            );
            let payload = frame
                .get(PRELUDE_BYTES + headers..total - 4)
                .unwrap_or_default();
            if name == b":chunk" && self.index.scan(payload).is_ok() {
                emit(
                    &name,
                    &base64(self.index.document(payload).root().get("bytes").word()),
                );
            } else {
                emit(&name, payload);
            }
            rest = later;
        }
        self.gathered.drain(..self.gathered.len() - rest.len());
    }

    pub fn gathered(&self) -> usize {
        self.gathered.len()
    }
}

fn name(mut headers: &[u8]) -> Vec<u8> {
    let mut name = vec![b':'];
    while let Some((key, value, rest)) = header(headers) {
        match key {
            b":event-type" => name.extend_from_slice(value),
            b":exception-type" | b":error-code" => {
                name.push(b'!');
                name.extend_from_slice(value);
            }
            _ => {}
        }
        headers = rest;
    }
    name
}

/// A header is the length of its key, the key, a type and a value. Returns the key, the value and what follows.
fn header(bytes: &[u8]) -> Option<(&[u8], &[u8], &[u8])> {
    /// By type. Types 6 and 7, bytes and strings, say their length themselves.
    const VALUE_BYTES: [u8; 10] = [0, 0, 1, 2, 4, 8, 0, 0, 8, 16];
    let (&length, rest) = bytes.split_first()?;
    let (key, rest) = rest.split_at_checked(length.into())?;
    let (value, rest) = match rest {
        [6 | 7, high, low, rest @ ..] => {
            rest.split_at_checked(u16::from_be_bytes([*high, *low]).into())
        }
        [kind, rest @ ..] => rest.split_at_checked((*VALUE_BYTES.get(usize::from(*kind))?).into()),
        [] => None,
    }?;
    Some((key, value, rest))
}

/// Passes over padding, and the backslashes of JSON's `\/`.
fn base64(text: &[u8]) -> Vec<u8> {
    let (mut bytes, mut bits, mut count) = (Vec::new(), 0u32, 0);
    for &letter in text {
        let value = match letter {
            b'A'..=b'Z' => letter - b'A',
            b'a'..=b'z' => letter - b'a' + 26,
            b'0'..=b'9' => letter - b'0' + 52,
            b'+' => 62,
            b'/' => 63,
            _ => continue,
        };
        (bits, count) = (bits << 6 | u32::from(value), count + 6);
        if count >= 8 {
            count -= 8;
            bytes.push((bits >> count) as u8);
        }
    }
    bytes
}
