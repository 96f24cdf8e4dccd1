//! Google's Gemini: `generateContent` as SSE or as one JSON array, and the Interactions API.

use super::rules::Role::*;
use super::rules::Rule;
use super::{Dialect, Event, Output};

pub(super) const DIALECT: Dialect = Dialect {
    name: "gemini",
    signs: "candidates.0.content.parts|candidates.0.content.role|candidates.0.finishReason \
        promptFeedback usageMetadata&content= event_type=interaction.*&interaction.id",
    read,
    marks_its_end: true,
};

/// For one candidate's part.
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

const USAGE: &str = "usageMetadata.promptTokenCount|interaction.usage.total_input_tokens \
    usageMetadata.cachedContentTokenCount|interaction.usage.total_cached_tokens \
    usageMetadata.candidatesTokenCount|interaction.usage.total_output_tokens \
    usageMetadata.thoughtsTokenCount|interaction.usage.total_thought_tokens";

fn read(event: &Event, out: &mut Output) {
    out.usage.reasoning_is_beside = true;
    out.read_by(RULES, USAGE, event);
    for candidate in event
        .json
        .get("candidates")
        .children()
        .filter(|candidate| candidate.is_first_choice())
    {
        for json in candidate.at("content.parts").children() {
            out.read_by(PART, "", &Event { json, ..*event });
        }
        out.finish_for(candidate.get("finishReason"));
    }
}
