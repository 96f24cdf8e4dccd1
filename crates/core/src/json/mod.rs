//! Picks fields out of JSON without decoding the rest.
//!
//! `serde_json` would add 13 KB to the kit and be no faster than `JSON.parse`. Here one pass notes
//! where each value starts and ends, in a list that is reused from event to event. Only the few
//! values that a dialect asks for are ever decoded.

mod index;
mod node;
mod scalar;
mod value;

pub(crate) use index::{Index, ScanError};
pub(crate) use scalar::{append_utf8, parse_number};
pub(crate) use value::Json;

#[cfg(test)]
mod tests;
