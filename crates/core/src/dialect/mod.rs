//! What the events of each wire format mean. A new dialect is one file and one line in [`ALL`].

mod openai_chat;
mod output;
mod think_tags;
mod usage;

use crate::json::Json;
pub(crate) use output::Output;

/// One wire event.
pub(crate) struct Event<'a> {
    /// The SSE event name, or its like in another framing. Often empty.
    pub name: &'a [u8],
    /// Null if the data is not JSON.
    pub json: Json<'a>,
}

pub(crate) struct Dialect {
    pub name: &'static str,
    /// Whether an event could only be of this dialect.
    pub recognises: fn(&Event) -> bool,
    pub read: fn(&Event, &mut Output),
    /// Without an end marker, a clean close counts as the end.
    pub marks_its_end: bool,
}

/// Tried in this order on each event until one is recognised.
pub(crate) const ALL: &[Dialect] = &[openai_chat::DIALECT];
