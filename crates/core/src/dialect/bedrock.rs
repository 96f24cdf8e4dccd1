//! Amazon Bedrock: Converse, and InvokeModel around each model's own format. The framing has put a
//! colon before each event's name, and has unwrapped InvokeModel's chunks.

use super::definition::Dialect;
use super::event::Event;
use super::output::Output;
use super::rules::Role::*;
use super::rules::Rule;
use super::usage::usage_paths;
use super::{anthropic, openai_chat};

pub(super) const DIALECT: Dialect = Dialect {
    name: "bedrock",
    signatures: "$event=:*",
    read,
    marks_its_end: true,
};

/// The alternatives are for Converse, for Nova (which wraps each event of Converse in its name), and
/// then for Llama, Titan, older Claude and Mistral.
const RULES: &[Rule] = &[
    Rule(
        Reasoning,
        "delta.reasoningContent.text|contentBlockDelta.delta.reasoningContent.text",
        "",
    ),
    Rule(
        Content,
        "delta.text|contentBlockDelta.delta.text|generation|outputText|completion|outputs.0.text",
        "",
    ),
    Rule(
        Tool,
        "",
        "start.toolUse|delta.toolUse|contentBlockStart.start.toolUse|contentBlockDelta.delta.toolUse",
    ),
    Rule(End, "", "$event=:messageStop"),
    Rule(End, "", "messageStop|amazon-bedrock-invocationMetrics"),
    Rule(Finish, "stopReason|messageStop.stopReason", ""),
    Rule(Finish, "stop_reason|completionReason", ""),
    Rule(End, "", "amazon-bedrock-guardrailAction=INTERVENED"),
];

const USAGE: &str = usage_paths! {
    input: "usage.inputTokens\
        |metadata.usage.inputTokens\
        |amazon-bedrock-invocationMetrics.inputTokenCount",
    cached: "usage.cacheReadInputTokens\
        |usage.cacheReadInputTokenCount\
        |metadata.usage.cacheReadInputTokenCount",
    output: "usage.outputTokens\
        |metadata.usage.outputTokens\
        |amazon-bedrock-invocationMetrics.outputTokenCount",
    reasoning: "-",
    cache_writes: "usage.cacheWriteInputTokens\
        |usage.cacheWriteInputTokenCount\
        |metadata.usage.cacheWriteInputTokenCount",
};

fn read(event: &Event, out: &mut Output) {
    let is_chunk = event.name == b":chunk";
    if let [b':', b'!', code @ ..] = event.name {
        out.fail_with(code);
    } else if is_chunk && event.meets("type=message_*|content_block_*|error") {
        anthropic::read(event, out);
    } else if is_chunk && event.json.has("choices") {
        out.usage.read(event.json, USAGE);
        (openai_chat::DIALECT.read)(event, out);
    } else {
        out.usage.input_excludes_cache = true;
        out.apply_rules(RULES, event);
        out.usage.read(event.json, USAGE);
    }
}
