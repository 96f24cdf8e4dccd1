//! Alibaba's DashScope. Unless `incremental_output` is asked for, each event has all the text so far.

use super::definition::Dialect;
use super::event::Event;
use super::openai_chat;
use super::output::Output;
use super::rules::Role::*;
use super::rules::Rule;
use super::usage::usage_paths;

pub(super) const DIALECT: Dialect = Dialect {
    name: "dashscope",
    signatures: "request_id&output.finish_reason|output.choices.0.message",
    read,
    marks_its_end: true,
};

const RULES: &[Rule] = &[
    Rule(Content, "output.text", ""),
    Rule(Id, "request_id", ""),
    Rule(Finish, "output.finish_reason", ""),
    Rule(Finish, "output.choices.0.finish_reason", ""),
    Rule(Error, "code", "code&message"),
];

const USAGE: &str = usage_paths! {
    input: "usage.input_tokens",
    cached: "usage.prompt_tokens_details.cached_tokens",
    output: "usage.output_tokens",
    reasoning: "usage.output_tokens_details.reasoning_tokens",
};

fn read(event: &Event, out: &mut Output) {
    openai_chat::read_delta(event.json.at("output.choices.0.message"), out);
    out.apply_rules(RULES, event);
    out.usage.read(event.json, USAGE);
}
