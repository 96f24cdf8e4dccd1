//! Mastra's agents and workflows. Their events have the AI SDK's types, with the rest in a `payload`.

use super::definition::Dialect;
use super::event::Event;
use super::output::Output;
use super::rules::Role::*;
use super::rules::Rule;
use super::usage::usage_paths;

pub(super) const DIALECT: Dialect = Dialect {
    name: "mastra",
    signatures: "type&runId&from&payload={* \
        type=text-start|text-delta|reasoning-*&payload.id|payload.text",
    read,
    marks_its_end: true,
};

/// The rules for output. They also apply to an agent's event that a workflow or a network passes on.
const OUTPUT: &[Rule] = &[
    Rule(Content, "payload.text", "type=*text-delta"),
    Rule(Reasoning, "payload.text", "type=reasoning-delta"),
    Rule(Tool, "", "type=tool-call|tool-call-delta"),
    Rule(Tool, "", "type=tool-call-input-streaming-start"),
    Rule(Model, "payload.modelId|payload.metadata.modelId", ""),
];

const RUN: &[Rule] = &[
    Rule(Id, "runId", ""),
    Rule(End, "", "type=finish|workflow-finish|tripwire"),
    Rule(End, "", "type=network-execution-event-finish"),
    Rule(Error, "", "type=finish&payload.stepResult.reason=error"),
    Rule(Error, "", "payload.workflowStatus=failed"),
    Rule(Abort, "payload.reason", "type=abort"),
    Rule(Cancel, "", "type=workflow-canceled"),
];

const USAGE: &str = usage_paths! {
    input: "inputTokens",
    cached: "cachedInputTokens",
    output: "outputTokens",
    reasoning: "reasoningTokens",
};

fn read(event: &Event, out: &mut Output) {
    let json = if event.meets("type=workflow-step-output") {
        event.json.at("payload.output")
    } else if event.meets("type=agent-execution-event-*") {
        event.json.get("payload")
    } else {
        event.json
    };
    out.apply_rules(OUTPUT, &Event { json, ..*event });
    out.apply_rules(RUN, event);
    out.usage.read(event.json.at("payload.output.usage"), USAGE);
}
