//! Bytes and timestamps in, a record out.
//!
//! There is no I/O and no clock here. Time is an argument, so every vantage point shares one
//! definition of each figure and tests never sleep.
//!
//! ```
//! use firstink_core::{Ending, Field, Millis, Options, Timeline};
//!
//! let mut answer = Timeline::new(Options::default());
//! answer.chunk(Millis(412.3), b"data: {\"choices\":[{\"delta\":{\"content\":\"Hi\"}}]}\n\n");
//! answer.chunk(Millis(450.0), b"data: [DONE]\n\n");
//! let record = answer.finish(Millis(451.0), Ending::Closed);
//!
//! assert_eq!(record.number(Field::FirstContentMs), Some(412.3));
//! assert_eq!(record.text(Field::Outcome), Some("completed"));
//! ```

mod decoder;
mod dialect;
mod envelope;
mod event_reader;
mod framing;
mod json;
mod path_label;
mod reader;
mod record;
#[cfg(feature = "serde")]
mod record_json;
mod route;
mod search;
mod server_timing;
mod timeline;
mod traceparent;

pub use dialect::CustomDialect;
pub use path_label::{page_label, route_label};
pub use reader::{Pace, Reader};
pub use record::{
    Beat, FORMAT_VERSION, Field, Kind, MAX_BEATS, MAX_TAGS, MAX_TEXT_BYTES, Outcome, Record, Role,
    Span, SpanKind, Value, tenths,
};
#[cfg(feature = "serde")]
pub use record_json::{InvalidRecord, MAX_SPANS};
pub use route::collapse_ids;
pub use server_timing::{read_server_timing, traceparent_in_server_timing};
pub use timeline::{Channel, Ending, Millis, Options, STALL_MS, Timeline};
pub use traceparent::Traceparent;
