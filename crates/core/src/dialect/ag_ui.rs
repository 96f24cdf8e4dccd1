//! The AG-UI protocol, as SSE.

use super::rules::Role::*;
use super::rules::Rule;
use super::{Dialect, Event, Output};

pub(super) const DIALECT: Dialect = Dialect {
    name: "ag-ui",
    signs: "type=RUN_STARTED|RUN_ERROR \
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

fn read(event: &Event, out: &mut Output) {
    out.read_by(RULES, "", event);
    // One entry for each model that the run used.
    let sum = |name| {
        event
            .json
            .get("usage")
            .children()
            .filter_map(|entry| entry.get(name).number())
            .reduce(|a, b| a + b)
    };
    let names = [
        "inputTokens",
        "cachedInputTokens",
        "outputTokens",
        "reasoningTokens",
    ];
    for (count, name) in out.usage.counts().into_iter().zip(names) {
        *count = sum(name).or(*count);
    }
}
