//! LangGraph's runs. Only `messages` events hold output: `values` and `updates` repeat the state,
//! with the person's own prompt, and that state may well have a key named `error`.

use super::rules::Role::*;
use super::rules::Rule;
use super::{Dialect, Event, Output};
use crate::json::Json;

pub(super) const DIALECT: Dialect = Dialect {
    name: "langgraph",
    signs: "$event=metadata&run_id $event=messages*&0.type=AIMessageChunk|ai",
    read,
    marks_its_end: false,
};

/// For one message.
const MESSAGE: &[Rule] = &[
    Rule(Tool, "", "tool_call_chunks"),
    Rule(Tool, "", "tool_calls"),
    Rule(Model, "response_metadata.model_name", ""),
];

const USAGE: &str = "usage_metadata.input_tokens usage_metadata.input_token_details.cache_read \
    usage_metadata.output_tokens usage_metadata.output_token_details.reasoning";

/// How many messages are remembered. Parallel branches interleave theirs.
const MAX_MESSAGES: usize = 16;

/// How much of a message has been counted, where each event repeats all of it.
pub(crate) struct Counted {
    id: Vec<u8>,
    reasoning_bytes: usize,
    content_bytes: usize,
}

fn read(event: &Event, out: &mut Output) {
    out.apply(Id, "run_id", "$event=metadata", event);
    out.apply(Error, "error", "$event=error", event);
    for json in event
        .json
        .children()
        .filter(|_| event.name.starts_with(b"messages"))
    {
        if matches!(json.get("type").word(), b"AIMessageChunk" | b"ai") {
            out.read_by(MESSAGE, USAGE, &Event { json, ..*event });
            if event.name.starts_with(b"messages/") {
                read_new_part(json, out)
            } else {
                read_text(json, out)
            }
        }
    }
}

fn read_text(message: Json, out: &mut Output) {
    out.add_reasoning(message.at("additional_kwargs.reasoning_content"));
    out.add_blocks(message.get("content"));
}

fn read_new_part(message: Json, out: &mut Output) {
    let mut whole = Output::default();
    whole.markup.pass_over();
    read_text(message, &mut whole);
    let whole = whole.text;
    let id = message.get("id").word();
    let known = out
        .messages
        .iter()
        .position(|counted| counted.id == id)
        .map(|index| out.messages.remove(index));
    let (reasoning_bytes, content_bytes) =
        known.map_or((0, 0), |known| (known.reasoning_bytes, known.content_bytes));
    out.text
        .reasoning
        .push_str(whole.reasoning.get(reasoning_bytes..).unwrap_or_default());
    out.add_plain(
        whole
            .content
            .as_bytes()
            .get(content_bytes..)
            .unwrap_or_default(),
    );
    if out.messages.len() >= MAX_MESSAGES {
        out.messages.remove(0);
    }
    out.messages.push(Counted {
        id: id.into(),
        reasoning_bytes: whole.reasoning.len(),
        content_bytes: whole.content.len(),
    });
}
