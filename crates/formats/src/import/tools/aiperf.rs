//! AIPerf's `profile_export.jsonl`, which has a line for each request.

use firstink_core::{Field, Outcome, Record};

use super::tool::{Tool, set_if_absent};
use crate::import::columns::{Meaning, unscaled};
use crate::import::numbers::unit_ms;
use crate::import::row::Row;

/// Each of these metrics states its unit.
const DURATIONS: [(&str, Field); 3] = [
    ("time_to_first_token", Field::FirstTokenMs),
    ("time_to_first_output_token", Field::FirstContentMs),
    ("request_latency", Field::TotalMs),
];

const COUNTS: [(&str, Field); 4] = [
    ("input_sequence_length", Field::InputTokens),
    ("usage_prompt_cache_read_tokens", Field::CachedTokens),
    ("output_sequence_length", Field::OutputTokens),
    ("reasoning_token_count", Field::ReasoningTokens),
];

pub const TOOL: Tool = Tool {
    signature: &[&["metadata.request_start_ns"]],
    split_run: None,
    is_answer: |_| true,
    columns: &[
        ("metadata.request_start_ns", unscaled(Field::Time)),
        ("metadata.x_request_id", unscaled(Field::RequestId)),
        ("error", Meaning::Failure),
        ("error.code", Meaning::Failure),
    ],
    derive,
};

fn derive(row: Row, record: &mut Record) -> Result<(), String> {
    for (metric, field) in DURATIONS {
        let Some(value) = row.number(&format!("metrics.{metric}.value"))? else {
            continue;
        };
        let unit = row.text(&format!("metrics.{metric}.unit"));
        let unit_ms = unit.as_deref().and_then(unit_ms);
        let unit_ms = unit_ms.ok_or(format!("`metrics.{metric}.unit` must be ns, us, ms or s"))?;
        set_if_absent(record, field, Some(value * unit_ms));
    }
    for (metric, field) in COUNTS {
        let count = row.number(&format!("metrics.{metric}.value"))?;
        set_if_absent(record, field, count);
    }
    if row.says("metadata.benchmark_phase", "warmup") {
        record.set_text(Field::Phase, "warmup");
    }
    if row.is_true("metadata.was_cancelled") {
        record.set_text(Field::Outcome, Outcome::Aborted.name());
    }
    Ok(())
}
