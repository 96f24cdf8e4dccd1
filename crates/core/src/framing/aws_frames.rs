//! Amazon's binary event stream. A frame is its length, the length of its headers, a checksum of
//! those two, the headers, a JSON payload and another checksum. The transport has checked the bytes
//! already, so only the first checksum is used, as a signature.

use super::emit::Emit;
use crate::json::Index;

/// The prelude is the two lengths and their checksum.
const PRELUDE_BYTES: usize = 12;
const CHECKSUM_BYTES: usize = 4;

/// The reversed polynomial of CRC-32.
const CRC_POLYNOMIAL: u32 = 0xedb8_8320;

#[derive(Default)]
pub(crate) struct AwsFrames {
    /// The start of a frame whose end has not come.
    buffer: Vec<u8>,
    index: Index,
    is_broken: bool,
}

/// What the first bytes of a frame say.
pub(super) enum Prelude {
    /// Too few bytes have come.
    Incomplete,
    /// The bytes do not begin a frame.
    Invalid,
    Valid {
        frame_bytes: usize,
        header_bytes: usize,
    },
}

pub(super) fn read_prelude(bytes: &[u8]) -> Prelude {
    let (words, _) = bytes.as_chunks::<4>();
    let &[frame_bytes, header_bytes, checksum, ..] = words else {
        return Prelude::Incomplete;
    };
    let frame_bytes = u32::from_be_bytes(frame_bytes) as usize;
    let header_bytes = u32::from_be_bytes(header_bytes) as usize;
    let has_room_for_headers = frame_bytes
        .checked_sub(PRELUDE_BYTES + CHECKSUM_BYTES)
        .is_some_and(|room| room >= header_bytes);
    let lengths = bytes
        .get(..PRELUDE_BYTES - CHECKSUM_BYTES)
        .unwrap_or_default();
    if has_room_for_headers && crc32(lengths) == u32::from_be_bytes(checksum) {
        Prelude::Valid {
            frame_bytes,
            header_bytes,
        }
    } else {
        Prelude::Invalid
    }
}

fn crc32(bytes: &[u8]) -> u32 {
    let mut crc = u32::MAX;
    for &byte in bytes {
        crc ^= u32::from(byte);
        for _ in 0..8 {
            crc = (crc >> 1) ^ (CRC_POLYNOMIAL * (crc & 1));
        }
    }
    !crc
}

impl AwsFrames {
    /// Events are named `:TYPE`, and exceptions `:!TYPE`.
    pub fn push(&mut self, bytes: &[u8], emit: Emit) {
        if self.is_broken {
            return;
        }
        self.buffer.extend_from_slice(bytes);
        let mut rest = &self.buffer[..];
        loop {
            let (frame_bytes, header_bytes) = match read_prelude(rest) {
                Prelude::Valid {
                    frame_bytes,
                    header_bytes,
                } => (frame_bytes, header_bytes),
                Prelude::Incomplete => break,
                Prelude::Invalid => {
                    // Without a valid length, there is no way to find the next frame.
                    self.is_broken = true;
                    return;
                }
            };
            let Some((frame, later)) = rest.split_at_checked(frame_bytes) else {
                break;
            };
            let payload_start = PRELUDE_BYTES + header_bytes;
            let payload_end = frame_bytes - CHECKSUM_BYTES;
            let headers = frame.get(PRELUDE_BYTES..payload_start).unwrap_or_default();
            let payload = frame.get(payload_start..payload_end).unwrap_or_default();
            let name = event_name(headers);
            if name == b":chunk" && self.index.scan(payload).is_ok() {
                // InvokeModel wraps the model's own event as `{"bytes": BASE64}`.
                let document = self.index.document(payload);
                let encoded = document.root().get("bytes").raw_string();
                emit(&name, &decode_base64(encoded));
            } else {
                emit(&name, payload);
            }
            rest = later;
        }
        self.buffer.drain(..self.buffer.len() - rest.len());
    }

    pub fn buffered_bytes(&self) -> usize {
        self.buffer.len()
    }
}

fn event_name(mut headers: &[u8]) -> Vec<u8> {
    let mut name = vec![b':'];
    while let Some(header) = take_header(&mut headers) {
        match header.key {
            b":event-type" => name.extend_from_slice(header.value),
            b":exception-type" | b":error-code" => {
                name.push(b'!');
                name.extend_from_slice(header.value);
            }
            _ => {}
        }
    }
    name
}

struct Header<'a> {
    key: &'a [u8],
    value: &'a [u8],
}

/// Takes one header off the start of `bytes`. It consists of the length of its key, the key, the
/// number of its type, and a value.
fn take_header<'a>(bytes: &mut &'a [u8]) -> Option<Header<'a>> {
    const BYTES_TYPE: u8 = 6;
    const STRING_TYPE: u8 = 7;
    /// The length of a value, by the number of its type. Bytes and strings state their own length.
    const VALUE_BYTES: [u8; 10] = [0, 0, 1, 2, 4, 8, 0, 0, 8, 16];

    let (&key_bytes, rest) = bytes.split_first()?;
    let (key, rest) = rest.split_at_checked(key_bytes.into())?;
    let (value, rest) = match rest {
        [BYTES_TYPE | STRING_TYPE, high, low, rest @ ..] => {
            let value_bytes = u16::from_be_bytes([*high, *low]);
            rest.split_at_checked(value_bytes.into())?
        }
        [value_type, rest @ ..] => {
            let value_bytes = *VALUE_BYTES.get(usize::from(*value_type))?;
            rest.split_at_checked(value_bytes.into())?
        }
        [] => return None,
    };
    *bytes = rest;
    Some(Header { key, value })
}

/// Skips all other characters, such as padding and the backslashes of JSON's `\/`.
fn decode_base64(text: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut bits = 0u32;
    let mut bit_count = 0;
    for &letter in text {
        let value = match letter {
            b'A'..=b'Z' => letter - b'A',
            b'a'..=b'z' => letter - b'a' + 26,
            b'0'..=b'9' => letter - b'0' + 52,
            b'+' => 62,
            b'/' => 63,
            _ => continue,
        };
        bits = bits << 6 | u32::from(value);
        bit_count += 6;
        if bit_count >= 8 {
            bit_count -= 8;
            bytes.push((bits >> bit_count) as u8);
        }
    }
    bytes
}
