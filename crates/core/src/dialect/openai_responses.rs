//! OpenAI's Responses API. The type is read from the JSON, because some servers name no events.

use super::definition::Dialect;
use super::event::Event;
use super::openai_chat;
use super::output::Output;
use super::rules::Role::*;
use super::rules::Rule;
use super::usage::usage_paths;

pub(super) const DIALECT: Dialect = Dialect {
    name: "openai-responses",
    signatures: "type=response.*&response.id|response.status|response.error|item_id|item.type \
        type=response.output_text.delta|response.reasoning_*&delta",
    read,
    marks_its_end: true,
};

/// Each rule for text names its event types, because many other events have a `delta` too, and the
/// closing events repeat the whole text.
const RULES: &[Rule] = &[
    Rule(
        Content,
        "delta",
        "type=response.output_text.delta|response.refusal.delta|response.text.delta",
    ),
    Rule(
        Content,
        "delta",
        "type=*audio_transcript.delta|*audio.transcript.delta",
    ),
    Rule(
        Reasoning,
        "delta",
        "type=response.reasoning_text.delta|response.reasoning.delta",
    ),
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
    Rule(
        Error,
        "response.error.code|response.status_details.error.type",
        "response.status=failed",
    ),
    Rule(Cancel, "", "response.status=cancelled"),
];

const USAGE: &str = usage_paths! {
    input: "input_tokens",
    cached: "input_tokens_details.cached_tokens|input_token_details.cached_tokens",
    output: "output_tokens",
    reasoning: "output_tokens_details.reasoning_tokens",
};

pub(super) fn read(event: &Event, out: &mut Output) {
    out.apply_rules(RULES, event);
    out.usage.read(event.json.at("response.usage"), USAGE);
    openai_chat::read_vllm_metrics(event.json.at("response.metrics"), out);
}
