//! Refuses an export that would take too much memory, before it is decoded. An empty span is two
//! bytes on the wire, and hundreds once it is read.

use axum::http::StatusCode;
use prost::encoding::{WireType, decode_key, decode_varint};

use crate::Refusal;

/// The OpenTelemetry Collector sends 8,192 spans at once, and an SDK 512.
const MAX_SPANS: usize = 50_000;
pub const MAX_VALUES: usize = 1_000_000;

/// An export holds resources, those hold scopes, and those hold spans.
const DEPTH_OF_SPANS: usize = 2;

/// The decoder refuses messages that are nested deeper.
const MAX_DEPTH: usize = 100;

pub fn too_many_values() -> Refusal {
    too_large(format!("{MAX_VALUES} values"))
}

pub fn check_span_count(count: usize) -> Result<(), Refusal> {
    if count > MAX_SPANS {
        return Err(too_large(format!("{MAX_SPANS} spans")));
    }
    Ok(())
}

fn too_large(limit: String) -> Refusal {
    let cause = format!("the export has over {limit}; send smaller batches");
    Refusal(StatusCode::PAYLOAD_TOO_LARGE, cause)
}

pub fn check_protobuf(body: &[u8]) -> Result<(), Refusal> {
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
    /// With the resources and the scopes that hold them.
    spans: usize,
    messages: usize,
}

impl Counts {
    /// On the wire a text cannot be told from a message, so whatever reads as one is counted.
    fn add_message(&mut self, mut bytes: &[u8], depth: usize) {
        while let Some(field) = next_field(&mut bytes) {
            let Some(inner) = field else { continue };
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

/// Takes a field off the front, and returns its bytes if it has a length. `None` if there is no field.
fn next_field<'a>(bytes: &mut &'a [u8]) -> Option<Option<&'a [u8]>> {
    let (_, wire_type) = decode_key(bytes).ok()?;
    let length = match wire_type {
        WireType::Varint => decode_varint(bytes).map(|_| 0).ok()?,
        WireType::ThirtyTwoBit => 4,
        WireType::SixtyFourBit => 8,
        WireType::LengthDelimited => decode_varint(bytes).ok()?.try_into().ok()?,
        WireType::StartGroup | WireType::EndGroup => 0,
    };
    let contents = bytes.split_off(..length)?;
    Some((wire_type == WireType::LengthDelimited).then_some(contents))
}
