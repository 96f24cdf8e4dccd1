//! Langfuse's observations: from its API, the export of its table, or its export to blob storage.

use firstink_core::{Field, Outcome, Record};

use super::timestamps;
use super::tool::{Tool, set_if_absent};
use crate::import::columns::{Meaning, unscaled};
use crate::import::row::{Row, find};

/// The types of observation that are no generation.
const OTHER_TYPES: [&str; 9] = [
    "span",
    "event",
    "agent",
    "tool",
    "chain",
    "retriever",
    "evaluator",
    "embedding",
    "guardrail",
];

pub const TOOL: Tool = Tool {
    signature: &[
        &["start_time"],
        &["completion_start_time", "time_to_first_token"],
        &["trace_id", "level", "usage_details"],
        &["type", "level", "usage_details"],
    ],
    split_run: None,
    is_answer: |row| !OTHER_TYPES.iter().any(|other| row.says("type", other)),
    columns: &[
        ("id", unscaled(Field::Id)),
        ("start_time", unscaled(Field::Time)),
        ("provided_model_name", unscaled(Field::Model)),
        ("name", Meaning::Tag("name")),
        ("environment", Meaning::Tag("environment")),
        ("usage.input", unscaled(Field::InputTokens)),
        ("usage.output", unscaled(Field::OutputTokens)),
        ("input_usage", unscaled(Field::InputTokens)),
        ("output_usage", unscaled(Field::OutputTokens)),
    ],
    derive,
};

fn derive(row: Row, record: &mut Record) -> Result<(), String> {
    if row.says("level", "error") {
        record.set_text(Field::Outcome, Outcome::Error.name());
    }
    derive_tokens(row, record)?;
    // `time_to_first_token` is only a fallback, because timestamps leave no doubt about the unit.
    if find(row.json, "completion_start_time").is_none() {
        let seconds = row.number("time_to_first_token")?;
        set_if_absent(
            record,
            Field::FirstTokenMs,
            seconds.map(|seconds| seconds * 1e3),
        );
    }
    timestamps::derive_durations(row, record)?;
    // An observation whose `end_time` is empty was never closed.
    let has_no_end = find(row.json, "end_time").is_some() && row.timestamp("end_time")?.is_none();
    if has_no_end && record.get(Field::Time).is_some() && record.outcome().is_none() {
        record.set_text(Field::Outcome, Outcome::Truncated.name());
    }
    Ok(())
}

/// Langfuse counts each token once, so `input` lacks the cached ones and `output` the reasoning.
fn derive_tokens(row: Row, record: &mut Record) -> Result<(), String> {
    let sum = |kinds: &[&str]| -> Result<_, String> {
        let mut sum = 0.0;
        for kind in kinds {
            sum += row.number(&format!("usage_details.{kind}"))?.unwrap_or(0.0);
        }
        Ok(sum)
    };
    let cached = sum(&[
        "input_cached_tokens",
        "input_cache_read",
        "cache_read_input_tokens",
    ])?;
    let uncached = sum(&[
        "input",
        "input_cache_creation",
        "cache_creation_input_tokens",
    ])?;
    let reasoning = sum(&["output_reasoning_tokens", "output_reasoning"])?;
    let answer = sum(&["output"])?;
    set_if_absent(record, Field::InputTokens, Some(uncached + cached));
    set_if_absent(record, Field::CachedTokens, Some(cached));
    set_if_absent(record, Field::OutputTokens, Some(answer + reasoning));
    set_if_absent(record, Field::ReasoningTokens, Some(reasoning));
    Ok(())
}
