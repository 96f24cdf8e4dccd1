//! Refuses an export that would take too much memory, before it is decoded. An empty span is two
//! bytes on the wire, and hundreds once it is read.

use prost::encoding::{WireType, decode_key, decode_varint};

use crate::error::ApiError;

/// The OpenTelemetry Collector sends 8,192 spans at once, and an SDK 512.
const MAX_SPANS: usize = 50_000;
pub const MAX_VALUES: usize = 1_000_000;

/// An export holds resources, those hold scopes, and those hold spans.
const DEPTH_OF_SPANS: usize = 2;

/// The decoder refuses messages that are nested deeper.
const MAX_DEPTH: usize = 100;

pub fn too_many_values() -> ApiError {
    too_large(format!("{MAX_VALUES} values"))
}

pub fn check_span_count(count: usize) -> Result<(), ApiError> {
    if count > MAX_SPANS {
        return Err(too_large(format!("{MAX_SPANS} spans")));
    }
    Ok(())
}

fn too_large(limit: String) -> ApiError {
    ApiError::too_large(format!("the export has over {limit}"))
}

pub fn check_protobuf(body: &[u8]) -> Result<(), ApiError> {
    let mut counts = Counts::default();
    counts.add_message(body, 0);
    check_span_count(counts.spans)?;
    if counts.messages > MAX_VALUES {
        return Err(too_many_values());
    }
    Ok(())
}

#[derive(Default)]
struct Counts {
    /// This also counts the resources and the scopes that hold the spans.
    spans: usize,
    messages: usize,
}

impl Counts {
    /// On the wire a text cannot be told from a message, so whatever reads as one is counted.
    fn add_message(&mut self, mut bytes: &[u8], depth: usize) {
        while let Some(field) = next_field(&mut bytes) {
            let WireField::LengthDelimited(inner) = field else {
                continue;
            };
            self.messages += 1;
            if depth <= DEPTH_OF_SPANS {
                self.spans += 1;
            }
            if depth < MAX_DEPTH {
                self.add_message(inner, depth + 1);
            }
        }
    }
}

enum WireField<'a> {
    /// A text or a message.
    LengthDelimited(&'a [u8]),
    Other,
}

/// Takes a field off the front. Returns `None` if the bytes do not start with one.
fn next_field<'a>(bytes: &mut &'a [u8]) -> Option<WireField<'a>> {
    let (_, wire_type) = decode_key(bytes).ok()?;
    let length = match wire_type {
        WireType::Varint => decode_varint(bytes).map(|_| 0).ok()?,
        WireType::ThirtyTwoBit => 4,
        WireType::SixtyFourBit => 8,
        WireType::LengthDelimited => decode_varint(bytes).ok()?.try_into().ok()?,
        WireType::StartGroup | WireType::EndGroup => 0,
    };
    let contents = bytes.split_off(..length)?;
    Some(match wire_type {
        WireType::LengthDelimited => WireField::LengthDelimited(contents),
        _ => WireField::Other,
    })
}
