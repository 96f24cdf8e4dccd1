//! Alibaba's DashScope. Unless `incremental_output` is asked for, each event has all the text so far.

use super::rules::Role::*;
use super::rules::Rule;
use super::{Dialect, Event, Output, openai_chat};

pub(super) const DIALECT: Dialect = Dialect {
    name: "dashscope",
    signs: "request_id&output.finish_reason|output.choices.0.message",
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

const USAGE: &str = "usage.input_tokens usage.prompt_tokens_details.cached_tokens \
    usage.output_tokens usage.output_tokens_details.reasoning_tokens";

fn read(event: &Event, out: &mut Output) {
    openai_chat::read_delta(event.json.at("output.choices.0.message"), out);
    out.read_by(RULES, USAGE, event);
}
