//! Langfuse's observations: from its API, the export of its table, or its export to blob storage.

use firstink_core::{Field, Outcome, Record};

use super::{Tool, as_it_is, fill, timestamps};
use crate::import::columns::Meaning;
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
    signs: &[
        &["start_time"],
        &["completion_start_time", "time_to_first_token"],
        &["trace_id", "level", "usage_details"],
        &["type", "level", "usage_details"],
    ],
    split_run: None,
    is_answer: |row| !OTHER_TYPES.iter().any(|other| row.says("type", other)),
    columns: &[
        ("id", as_it_is(Field::Id)),
        ("start_time", as_it_is(Field::Time)),
        ("provided_model_name", as_it_is(Field::Model)),
        ("name", Meaning::Tag("name")),
        ("environment", Meaning::Tag("environment")),
        ("usage.input", as_it_is(Field::InputTokens)),
        ("usage.output", as_it_is(Field::OutputTokens)),
        ("input_usage", as_it_is(Field::InputTokens)),
        ("output_usage", as_it_is(Field::OutputTokens)),
    ],
    derive,
};

fn derive(row: Row, record: &mut Record) -> Result<(), String> {
    if row.says("level", "error") {
        record.set_text(Field::Outcome, Outcome::Error.name());
    }
    derive_tokens(row, record)?;
    // The timestamps go first, since they leave no doubt about a unit.
    if find(row.json, "completion_start_time").is_none() {
        let seconds = row.number("time_to_first_token")?;
        fill(record, Field::FirstTokenMs, seconds.map(|it| it * 1e3));
    }
    timestamps::derive_durations(row, record)?;
    let has_no_end = find(row.json, "end_time").is_some() && row.moment("end_time")?.is_none();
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
    fill(record, Field::InputTokens, Some(uncached + cached));
    fill(record, Field::CachedTokens, Some(cached));
    fill(
        record,
        Field::OutputTokens,
        Some(sum(&["output"])? + reasoning),
    );
    fill(record, Field::ReasoningTokens, Some(reasoning));
    Ok(())
}
