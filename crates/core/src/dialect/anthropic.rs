//! Anthropic's Messages API.

use super::definition::Dialect;
use super::event::Event;
use super::output::Output;
use super::rules::Role::*;
use super::rules::Rule;
use super::usage::usage_paths;

pub(super) const DIALECT: Dialect = Dialect {
    name: "anthropic",
    signatures: "type=message_start&message.role|message.id|message.model \
        type=content_block_*&content_block.type|delta.type|delta.text",
    read,
    marks_its_end: true,
};

const RULES: &[Rule] = &[
    Rule(Content, "delta.text|content_block.text", ""),
    Rule(Summary, "delta.thinking|content_block.thinking", ""),
    Rule(Tool, "", "content_block.type=*tool_use"),
    Rule(Tool, "", "delta.partial_json"),
    Rule(Id, "message.id", ""),
    Rule(Model, "message.model", ""),
    Rule(End, "", "type=message_stop"),
    Rule(Finish, "delta.stop_reason", ""),
];

/// The output count of the opening event is a placeholder, so it is not read.
const USAGE: &str = usage_paths! {
    input: "usage.input_tokens|message.usage.input_tokens",
    cached: "usage.cache_read_input_tokens|message.usage.cache_read_input_tokens",
    output: "usage.output_tokens",
    reasoning: "usage.output_tokens_details.thinking_tokens",
    cache_writes: "usage.cache_creation_input_tokens|message.usage.cache_creation_input_tokens",
};

pub(super) fn read(event: &Event, out: &mut Output) {
    out.usage.input_excludes_cache = true;
    out.apply_rules(RULES, event);
    out.usage.read(event.json, USAGE);
}
