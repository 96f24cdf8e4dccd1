//! What the events of each wire format mean. A new dialect is one file and one line in [`ALL`].

mod ag_ui;
mod ai_sdk;
mod anthropic;
mod bedrock;
mod cohere;
mod custom;
mod gemini;
mod langgraph;
mod langgraph_protocol;
mod ollama;
mod openai_chat;
mod openai_completions;
mod openai_responses;
mod output;
mod rules;
mod think_tags;
mod usage;

pub use custom::CustomDialect;
pub(crate) use output::Output;

use crate::json::Json;

/// One wire event.
#[derive(Clone, Copy)]
pub(crate) struct Event<'a> {
    /// The SSE event name, or its like in another framing. Often empty.
    pub name: &'a [u8],
    pub data: &'a [u8],
    /// Null if the data is not JSON.
    pub json: Json<'a>,
}

pub(crate) struct Dialect {
    pub name: &'static str,
    /// Conditions, as in `rules`. An event that meets any could only be of this dialect.
    signs: &'static [&'static str],
    pub read: fn(&Event, &mut Output),
    /// Without an end marker, a clean close counts as the end.
    pub marks_its_end: bool,
}

/// Tried in this order on each event until one is recognised.
const ALL: &[Dialect] = &[
    bedrock::DIALECT,
    openai_chat::DIALECT,
    openai_completions::DIALECT,
    openai_responses::DIALECT,
    anthropic::DIALECT,
    gemini::DIALECT,
    ollama::DIALECT,
    cohere::DIALECT,
    ai_sdk::DIALECT,
    ag_ui::DIALECT,
    langgraph::DIALECT,
    langgraph_protocol::DIALECT,
];

pub(crate) fn recognise(event: &Event) -> Option<&'static Dialect> {
    ALL.iter()
        .find(|dialect| dialect.signs.iter().any(|sign| event.meets(sign)))
}

/// Reads what can be told from an event whose dialect is not known yet.
pub(crate) fn read_unknown(event: &Event, out: &mut Output) {
    out.read_by(&[ai_sdk::OPENING], "", event);
}
