//! LangGraph's runs. Only `messages` events hold output: `values` and `updates` repeat the state,
//! with the person's own prompt, and that state may well have a key named `error`.

use super::definition::Dialect;
use super::event::Event;
use super::message_lengths::Length;
use super::output::Output;
use super::rules::Role::*;
use super::rules::Rule;
use super::usage::usage_paths;
use crate::json::Json;

pub(super) const DIALECT: Dialect = Dialect {
    name: "langgraph",
    signatures: "$event=metadata&run_id \
        $event=messages*&0.type=AIMessageChunk|ai",
    read,
    marks_its_end: false,
};

/// The rules for one message.
const MESSAGE: &[Rule] = &[
    Rule(Tool, "", "tool_call_chunks"),
    Rule(Tool, "", "tool_calls"),
    Rule(Model, "response_metadata.model_name", ""),
];

const USAGE: &str = usage_paths! {
    input: "usage_metadata.input_tokens",
    cached: "usage_metadata.input_token_details.cache_read",
    output: "usage_metadata.output_tokens",
    reasoning: "usage_metadata.output_token_details.reasoning",
};

fn read(event: &Event, out: &mut Output) {
    out.apply_rule(Id, "run_id", "$event=metadata", event);
    out.apply_rule(Error, "error", "$event=error", event);
    if !event.name.starts_with(b"messages") {
        return;
    }
    for json in event.json.children() {
        let is_from_model = matches!(json.get("type").raw_string(), b"AIMessageChunk" | b"ai");
        if !is_from_model {
            continue;
        }
        out.apply_rules(MESSAGE, &Event { json, ..*event });
        out.usage.read(json, USAGE);
        if event.name.starts_with(b"messages/") {
            read_new_part(json, out);
        } else {
            read_text(json, out);
        }
    }
}

fn read_text(message: Json, out: &mut Output) {
    out.add_reasoning(message.at("additional_kwargs.reasoning_content"));
    out.add_blocks(message.get("content"));
}

/// Reads an event such as `messages/partial`, which repeats the whole message so far.
fn read_new_part(message: Json, out: &mut Output) {
    let mut scratch = Output::default();
    scratch.markup.ignore_tags();
    read_text(message, &mut scratch);
    let whole = scratch.text;

    let id = message.get("id").raw_string();
    let length = Length {
        reasoning_bytes: whole.reasoning.len(),
        content_bytes: whole.content.len(),
    };
    let counted = out.message_lengths.replace(id, length);
    let new_reasoning = whole.reasoning.get(counted.reasoning_bytes..);
    let new_content = whole.content.as_bytes().get(counted.content_bytes..);
    out.text
        .reasoning
        .push_str(new_reasoning.unwrap_or_default());
    out.add_plain(new_content.unwrap_or_default());
}
