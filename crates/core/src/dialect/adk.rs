//! Google's Agent Development Kit. Its events hold Gemini's parts. A message comes as partial events
//! and then once more as a whole, or only as a whole. Nothing marks the end of a run.

use super::definition::Dialect;
use super::event::Event;
use super::gemini;
use super::output::Output;
use super::rules::Role::*;
use super::rules::Rule;
use super::usage::usage_paths;

pub(super) const DIALECT: Dialect = Dialect {
    name: "adk",
    signatures: "author&invocationId|invocation_id",
    read,
    marks_its_end: false,
};

const RULES: &[Rule] = &[
    Rule(Id, "invocationId|invocation_id", ""),
    Rule(Model, "modelVersion|model_version", ""),
    // A message that reached its limit has that finish reason as its error code.
    Rule(Finish, "errorCode|error_code", ""),
    Rule(Finish, "finishReason|finish_reason", ""),
];

const USAGE: &str = usage_paths! {
    input: "promptTokenCount|prompt_token_count",
    cached: "cachedContentTokenCount|cached_content_token_count",
    output: "candidatesTokenCount|candidates_token_count",
    reasoning: "thoughtsTokenCount|thoughts_token_count",
};

fn read(event: &Event, out: &mut Output) {
    let parts = event.json.at("content.parts");
    if parts.is_filled() && !event.meets("author=user") {
        let is_partial = event.meets("partial");
        for json in parts.children() {
            let part = Event { json, ..*event };
            let is_repeat = out.is_in_mid_message && !is_partial && json.has("text");
            if !is_repeat {
                out.apply_rules(gemini::PART, &part);
            }
        }
        out.is_in_mid_message = is_partial;
    }
    out.apply_rules(RULES, event);
    // A finish reason ends only one call of the model, and not the run. Another agent may follow.
    out.ended = false;
    out.usage.output_excludes_reasoning = true;
    let usage = event.json.at("usageMetadata|usage_metadata");
    out.usage.read(usage, USAGE);
}
