//! The AG-UI protocol, as SSE.

use super::definition::Dialect;
use super::event::Event;
use super::output::Output;
use super::rules::Role::*;
use super::rules::Rule;

pub(super) const DIALECT: Dialect = Dialect {
    name: "ag-ui",
    signatures: "type=RUN_STARTED|RUN_ERROR \
        type=TEXT_MESSAGE_*|TOOL_CALL_*&messageId|toolCallId|delta",
    read,
    marks_its_end: true,
};

const RULES: &[Rule] = &[
    Rule(
        Content,
        "delta",
        "type=TEXT_MESSAGE_CONTENT|TEXT_MESSAGE_CHUNK",
    ),
    Rule(
        Reasoning,
        "delta",
        "type=REASONING_MESSAGE_CONTENT|REASONING_MESSAGE_CHUNK|THINKING_TEXT_MESSAGE_CONTENT",
    ),
    Rule(
        Tool,
        "",
        "type=TOOL_CALL_START|TOOL_CALL_CHUNK|TOOL_CALL_ARGS",
    ),
    Rule(Id, "runId", "type=RUN_STARTED"),
    Rule(Model, "usage.0.model", ""),
    Rule(End, "", "type=RUN_FINISHED"),
    Rule(
        Cancel,
        "",
        "type=RUN_FINISHED&outcome.type|outcome=cancelled",
    ),
    Rule(Error, "code", "type=RUN_ERROR"),
];

/// The names of the token counts, in the order of `Usage::counts`.
const COUNT_NAMES: [&str; 4] = [
    "inputTokens",
    "cachedInputTokens",
    "outputTokens",
    "reasoningTokens",
];

fn read(event: &Event, out: &mut Output) {
    out.apply_rules(RULES, event);
    // `usage` has one entry for each model that the run used, so the entries are added up.
    let usage = event.json.get("usage");
    for (count, name) in out.usage.counts().into_iter().zip(COUNT_NAMES) {
        let numbers = usage
            .children()
            .filter_map(|entry| entry.get(name).number());
        if let Some(sum) = numbers.reduce(|a, b| a + b) {
            *count = Some(sum);
        }
    }
}
