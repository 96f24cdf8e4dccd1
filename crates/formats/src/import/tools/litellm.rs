//! LiteLLM's spend logs, from its API or its database, and the payloads that its callbacks write.

use firstink_core::{Field, Record};

use super::timestamps;
use super::tool::{Tool, set_id_from_tool};
use crate::import::columns::{Meaning, unscaled};
use crate::import::row::Row;

/// A `call_type` that holds one of these generates no text, as `aembedding` does not.
const OTHER_CALLS: [&str; 14] = [
    "embed",
    "rerank",
    "moderation",
    "image",
    "video",
    "speech",
    "transcription",
    "ocr",
    "search",
    "vector_store",
    "batch",
    "file",
    "fine_tuning",
    "mcp",
];

pub const TOOL: Tool = Tool {
    signature: &[&["startTime"], &["completionStartTime"], &["endTime"]],
    split_run: None,
    is_answer,
    columns: &[
        ("startTime", unscaled(Field::Time)),
        ("id", unscaled(Field::ResponseId)),
        ("request_id", unscaled(Field::ResponseId)),
        ("prompt_tokens", unscaled(Field::InputTokens)),
        ("completion_tokens", unscaled(Field::OutputTokens)),
        ("model_group", Meaning::Tag("model_group")),
        ("custom_llm_provider", Meaning::Tag("provider")),
        ("metadata.status", Meaning::Success),
        ("status", Meaning::Success),
        ("error_str", Meaning::Failure),
        ("error_information.error_code", Meaning::Failure),
        ("metadata.error_information.error_code", Meaning::Failure),
    ],
    derive,
};

fn is_answer(row: Row) -> bool {
    let call = row.text("call_type").unwrap_or_default().to_lowercase();
    !OTHER_CALLS.iter().any(|word| call.contains(word))
}

fn derive(row: Row, record: &mut Record) -> Result<(), String> {
    set_id_from_tool(record, "litellm", row.text("request_id"));
    timestamps::derive_durations(row, record)
}
