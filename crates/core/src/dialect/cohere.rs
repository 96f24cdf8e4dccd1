//! Cohere's chat: version 2 is keyed by `type`, version 1 by `event_type`. Neither names the model.

use super::definition::Dialect;
use super::event::Event;
use super::output::Output;
use super::rules::Role::*;
use super::rules::Rule;
use super::usage::usage_paths;

pub(super) const DIALECT: Dialect = Dialect {
    name: "cohere",
    signatures: "type=message-start|content-delta&delta.message \
        event_type=stream-start&generation_id \
        event_type=text-generation",
    read,
    marks_its_end: true,
};

const RULES: &[Rule] = &[
    Rule(
        Reasoning,
        "delta.message.content.thinking|delta.message.tool_plan",
        "",
    ),
    Rule(Content, "delta.message.content.text", ""),
    Rule(Tool, "", "type=tool-call-start|tool-call-delta"),
    Rule(Id, "id", "type=message-start"),
    Rule(End, "", "type=message-end"),
    Rule(
        Error,
        "delta.error_type",
        "delta.finish_reason|finish_reason=ERROR*",
    ),
    Rule(Finish, "delta.finish_reason|finish_reason", ""),
    Rule(Content, "text", "event_type=text-generation"),
    Rule(Tool, "", "event_type=tool-calls-*"),
    Rule(Id, "generation_id", ""),
    Rule(End, "", "event_type=stream-end"),
];

/// `billed_units` leaves out the provider's own preamble, so it is not read.
const USAGE: &str = usage_paths! {
    input: "delta.usage.tokens.input_tokens|response.meta.tokens.input_tokens",
    cached: "delta.usage.cached_tokens|response.meta.cached_tokens",
    output: "delta.usage.tokens.output_tokens|response.meta.tokens.output_tokens",
    reasoning: "delta.usage.tokens.reasoning_tokens",
};

fn read(event: &Event, out: &mut Output) {
    out.apply_rules(RULES, event);
    out.usage.read(event.json, USAGE);
}
