//! LangGraph's current protocol. A client posts to `/commands`, and the run's events come on a
//! subscription that may outlive the run: `/stream/events`, or a WebSocket.

use super::rules::Role::*;
use super::rules::Rule;
use super::{Dialect, Event, Output};

/// Only messages are a sign. A client also subscribes to nothing but the lifecycle.
pub(super) const DIALECT: Dialect = Dialect {
    name: "langgraph",
    signs: "method=messages&params.data.event=message-start|content-block-*",
    read,
    marks_its_end: true,
};

/// For the `params.data` of the `messages` channel.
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

const USAGE: &str = "usage.input_tokens usage.input_token_details.cache_read \
    usage.output_tokens usage.output_token_details.reasoning";

fn read(event: &Event, out: &mut Output) {
    let data = Event {
        json: event.json.at("params.data"),
        ..*event
    };
    if event.meets("method=lifecycle&params.namespace=[]") {
        out.apply(End, "", "event=completed|interrupted", &data);
        out.apply(Error, "", "event=failed", &data);
    }
    if !event.meets("method=messages") {
        return;
    }
    if data.meets("event=message-start") {
        out.is_in_foreign_message = data.meets("role=human|system|tool");
        // A run may have several messages.
        out.ended &= out.is_in_foreign_message;
    }
    if !out.is_in_foreign_message {
        out.read_by(MESSAGE, USAGE, &data);
    }
}
