//! OpenAI's Responses API. The type is read from the JSON, because some servers name no events.

use super::rules::Role::*;
use super::rules::Rule;
use super::{Dialect, Event, Output};

pub(super) const DIALECT: Dialect = Dialect {
    name: "openai-responses",
    signs: &["type=response.*"],
    read,
    marks_its_end: true,
};

/// Many events have a `delta`, and the closing ones repeat the whole text.
const RULES: &[Rule] = &[
    Rule(
        Content,
        "delta",
        "type=response.output_text.delta|response.refusal.delta|response.text.delta",
    ),
    Rule(Reasoning, "delta", "type=response.reasoning_text.delta"),
    Rule(
        Summary,
        "delta",
        "type=response.reasoning_summary_text.delta",
    ),
    Rule(Tool, "", "type=response.output_item.added&item.type=*_call"),
    Rule(
        Tool,
        "",
        "type=*_arguments.delta|*_call_code.delta|*_call_input.delta",
    ),
    Rule(Id, "response.id", ""),
    Rule(Model, "response.model", ""),
    Rule(
        End,
        "",
        "type=response.completed|response.incomplete|response.done",
    ),
    Rule(Error, "response.error.code", "type=response.failed"),
];

const USAGE: &str = "response.usage.input_tokens response.usage.input_tokens_details.cached_tokens \
    response.usage.output_tokens response.usage.output_tokens_details.reasoning_tokens";

fn read(event: &Event, out: &mut Output) {
    out.read_by(RULES, USAGE, event);
    super::openai_chat::read_vllm_metrics(event.json.at("response.metrics"), out);
}
