//! What the events of each wire format mean. A new dialect is one file and one line in [`ALL`].
//! The comment at the top of [`rules`] shows how to write that file.

mod adk;
mod ag_ui;
mod ai_sdk;
mod anthropic;
mod bedrock;
mod cohere;
mod custom;
mod dashscope;
mod definition;
mod dify;
mod ending;
mod event;
mod gemini;
mod langgraph;
mod langgraph_protocol;
mod markup;
mod mastra;
mod message_lengths;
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
pub(crate) use definition::Dialect;
pub(crate) use event::Event;
pub(crate) use output::Output;

/// The dialects are tried in this order on each event, until one is recognised.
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
    ALL.iter()
        .find(|dialect| event.meets_any(dialect.signatures))
}

/// Reads what can be told from an event whose dialect is not known yet.
pub(crate) fn read_unknown(event: &Event, out: &mut Output) {
    out.apply_rules(ai_sdk::BEFORE_DETECTION, event);
    out.check_for_error_reply(event);
}
