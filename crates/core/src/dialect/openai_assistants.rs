//! The runs of OpenAI's Assistants API.

use super::definition::Dialect;
use super::event::Event;
use super::output::Output;
use super::rules::Role::*;
use super::rules::Rule;
use super::usage::usage_paths;

/// A run that is only polled for is not a stream, so its object alone is not a signature.
pub(super) const DIALECT: Dialect = Dialect {
    name: "openai-assistants",
    signatures: "$event=thread.*&object=thread* \
        event=thread.*&data.object \
        object=thread.message.delta",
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

const USAGE: &str = usage_paths! {
    input: "usage.prompt_tokens",
    cached: "usage.prompt_token_details.cached_tokens",
    output: "usage.completion_tokens",
    reasoning: "usage.completion_tokens_details.reasoning_tokens",
};

fn read(event: &Event, out: &mut Output) {
    // The official SDK relays a run as JSON lines of `{ event, data }`.
    let json = event.json.at("data|$");
    let data = Event { json, ..*event };
    if data.meets("object=thread.run") {
        out.apply_rules(RUN, &data);
        out.usage.read(data.json, USAGE);
    }
    for part in json.at("delta.content").children() {
        out.add_content(part.at("text.value|refusal"));
    }
    if json.has("delta.step_details.tool_calls") {
        out.add_tool_part();
    }
    out.check_for_error(event);
}
