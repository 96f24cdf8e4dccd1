//! Google's Gemini: `generateContent` as SSE or as one JSON array, and the Interactions API.

use super::definition::Dialect;
use super::event::Event;
use super::output::Output;
use super::rules::Role::*;
use super::rules::Rule;
use super::usage::usage_paths;

pub(super) const DIALECT: Dialect = Dialect {
    name: "gemini",
    signatures: "candidates.0.content.parts|candidates.0.content.role|candidates.0.finishReason \
        promptFeedback \
        usageMetadata&content= \
        event_type=interaction.*&interaction.id",
    read,
    marks_its_end: true,
};

/// The rules for one part of a candidate's content.
pub(super) const PART: &[Rule] = &[
    Rule(Summary, "text", "thought=true"),
    Rule(Content, "text", "thought=false|"),
    Rule(
        Tool,
        "",
        "functionCall|function_call|executableCode|toolCall",
    ),
];

const RULES: &[Rule] = &[
    Rule(Id, "responseId|interaction.id", ""),
    Rule(Model, "modelVersion|interaction.model", ""),
    Rule(End, "", "promptFeedback.blockReason"),
    Rule(Content, "delta.text", "delta.type=text"),
    Rule(Summary, "delta.content.text", "delta.type=thought_summary"),
    Rule(Tool, "", "event_type=step.start&step.type=*_call"),
    Rule(Tool, "", "delta.type=arguments_delta"),
    Rule(End, "", "event_type=interaction.completed"),
    Rule(Error, "", "interaction.status=failed"),
    Rule(Cancel, "", "interaction.status=cancelled"),
];

const USAGE: &str = usage_paths! {
    input: "usageMetadata.promptTokenCount|interaction.usage.total_input_tokens",
    cached: "usageMetadata.cachedContentTokenCount|interaction.usage.total_cached_tokens",
    output: "usageMetadata.candidatesTokenCount|interaction.usage.total_output_tokens",
    reasoning: "usageMetadata.thoughtsTokenCount|interaction.usage.total_thought_tokens",
};

fn read(event: &Event, out: &mut Output) {
    out.usage.output_excludes_reasoning = true;
    out.apply_rules(RULES, event);
    out.usage.read(event.json, USAGE);
    for candidate in event.json.get("candidates").children() {
        if !candidate.is_first_choice() {
            continue;
        }
        for json in candidate.at("content.parts").children() {
            out.apply_rules(PART, &Event { json, ..*event });
        }
        out.finish_with_reason(candidate.get("finishReason"));
    }
}
