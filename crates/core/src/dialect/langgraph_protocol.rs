//! LangGraph's current protocol. A client posts to `/commands`, and the run's events come on a
//! subscription that may outlive the run: `/stream/events`, or a WebSocket.

use super::definition::Dialect;
use super::event::Event;
use super::output::Output;
use super::rules::Role::*;
use super::rules::Rule;
use super::usage::usage_paths;

/// Only a message is a signature, because a client also opens subscriptions that carry nothing but
/// lifecycle events.
pub(super) const DIALECT: Dialect = Dialect {
    name: "langgraph",
    signatures: "method=messages&params.data.event=message-start|content-block-*",
    read,
    marks_its_end: true,
};

/// The rules for the `params.data` of the `messages` channel.
const MESSAGE: &[Rule] = &[
    Rule(Id, "id", "event=message-start"),
    Rule(Model, "metadata.model", ""),
    Rule(Content, "content.text", "event=content-block-start"),
    Rule(Content, "delta.text", ""),
    Rule(Reasoning, "content.reasoning", "event=content-block-start"),
    Rule(Reasoning, "delta.reasoning", ""),
    Rule(Tool, "", "content.type=tool_call*|server_tool_call*"),
    Rule(Tool, "", "delta.args|delta.fields.args"),
    Rule(End, "", "event=message-finish"),
    Rule(Error, "code", "event=error"),
];

const USAGE: &str = usage_paths! {
    input: "usage.input_tokens",
    cached: "usage.input_token_details.cache_read",
    output: "usage.output_tokens",
    reasoning: "usage.output_token_details.reasoning",
};

fn read(event: &Event, out: &mut Output) {
    let data = Event {
        json: event.json.at("params.data"),
        ..*event
    };
    if event.meets("method=lifecycle&params.namespace=[]") {
        out.apply_rule(End, "", "event=completed|interrupted", &data);
        out.apply_rule(Error, "", "event=failed", &data);
    }
    if !event.meets("method=messages") {
        return;
    }
    if data.meets("event=message-start") {
        out.is_in_non_model_message = data.meets("role=human|system|tool");
        if !out.is_in_non_model_message {
            // A run may have several messages, so the end of the last one was not the run's.
            out.ended = false;
        }
    }
    if !out.is_in_non_model_message {
        out.apply_rules(MESSAGE, &data);
        out.usage.read(data.json, USAGE);
    }
}
