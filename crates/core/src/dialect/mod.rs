//! What the events of each wire format mean. A new dialect is one file and one line in [`ALL`].

mod adk;
mod ag_ui;
mod ai_sdk;
mod anthropic;
mod bedrock;
mod cohere;
mod custom;
mod dashscope;
mod dify;
mod ending;
mod gemini;
mod langgraph;
mod langgraph_protocol;
mod markup;
mod mastra;
mod ollama;
mod openai_assistants;
mod openai_chat;
mod openai_completions;
mod openai_realtime;
mod openai_responses;
mod output;
mod repeats;
mod rules;
mod tgi;
mod usage;

pub(crate) use ai_sdk::is_react_flight;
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
    /// Conditions as in `rules`, separated by spaces. An event that meets any could only be of this dialect.
    signs: &'static str,
    pub read: fn(&Event, &mut Output),
    /// Without an end marker, a clean close counts as the end.
    pub marks_its_end: bool,
}

/// Tried in this order on each event until one is recognised.
const ALL: &[Dialect] = &[
    bedrock::DIALECT,
    openai_chat::DIALECT,
    openai_completions::DIALECT,
    openai_realtime::DIALECT,
    openai_responses::DIALECT,
    openai_assistants::DIALECT,
    anthropic::DIALECT,
    adk::DIALECT,
    gemini::DIALECT,
    ollama::DIALECT,
    cohere::DIALECT,
    mastra::DIALECT,
    ai_sdk::DIALECT,
    ag_ui::DIALECT,
    langgraph::DIALECT,
    langgraph_protocol::DIALECT,
    dashscope::DIALECT,
    dify::DIALECT,
    tgi::DIALECT,
];

pub(crate) fn recognise(event: &Event) -> Option<&'static Dialect> {
    ALL.iter().find(|dialect| event.meets_any(dialect.signs))
}

/// Reads what can be told from an event whose dialect is not known yet.
pub(crate) fn read_unknown(event: &Event, out: &mut Output) {
    out.read_by(ai_sdk::BEFORE_ANY_SIGN, "", event);
    out.check_for_error_reply(event);
}
