//! The runs of OpenAI's Assistants API.

use super::rules::Role::*;
use super::rules::Rule;
use super::{Dialect, Event, Output};

/// A run that is only polled for is no stream, so its object alone is no sign.
pub(super) const DIALECT: Dialect = Dialect {
    name: "openai-assistants",
    signs: "$event=thread.*&object=thread* event=thread.*&data.object object=thread.message.delta",
    read,
    marks_its_end: true,
};

const RUN: &[Rule] = &[
    Rule(Id, "id", ""),
    Rule(Model, "model", ""),
    Rule(End, "", "status=completed|incomplete|requires_action"),
    Rule(Error, "last_error.code", "status=failed"),
    Rule(Error, "status", "status=expired"),
    Rule(Cancel, "", "status=cancelled"),
];

const USAGE: &str = "usage.prompt_tokens usage.prompt_token_details.cached_tokens \
    usage.completion_tokens usage.completion_tokens_details.reasoning_tokens";

fn read(event: &Event, out: &mut Output) {
    // The official SDK relays a run as JSON lines of `{ event, data }`.
    let json = event.json.at("data|$");
    let data = Event { json, ..*event };
    if data.meets("object=thread.run") {
        out.read_by(RUN, USAGE, &data);
    }
    for part in json.at("delta.content").children() {
        out.add_content(part.at("text.value|refusal"));
    }
    out.add_tool_if(json.has("delta.step_details.tool_calls"));
    out.check_for_error(event);
}
