//! OpenRouter's activity export.

use firstink_core::{Field, Outcome, Record};

use super::tool::{Tool, set_id_from_tool};
use crate::import::columns::{Meaning, unscaled};
use crate::import::row::Row;

pub const TOOL: Tool = Tool {
    signature: &[
        &["time_to_first_token_ms"],
        &["generation_id", "model_permaslug", "generation_time_ms"],
    ],
    split_run: None,
    is_answer: |_| true,
    columns: &[
        ("generation_id", unscaled(Field::ResponseId)),
        ("created_at", unscaled(Field::Time)),
        ("model_permaslug", unscaled(Field::Model)),
        ("provider_name", Meaning::Tag("provider")),
        ("time_to_first_token_ms", unscaled(Field::FirstTokenMs)),
        ("generation_time_ms", unscaled(Field::TotalMs)),
        ("tokens_prompt", unscaled(Field::InputTokens)),
        ("tokens_cached", unscaled(Field::CachedTokens)),
        ("tokens_completion", unscaled(Field::OutputTokens)),
        ("tokens_reasoning", unscaled(Field::ReasoningTokens)),
    ],
    derive,
};

fn derive(row: Row, record: &mut Record) -> Result<(), String> {
    set_id_from_tool(record, "openrouter", row.text("generation_id"));
    if row.says("finish_reason_normalized", "error") {
        record.set_text(Field::Outcome, Outcome::Error.name());
    } else if row.is_true("cancelled") {
        record.set_text(Field::Outcome, Outcome::Aborted.name());
    }
    // The generation time includes the wait for the first token, but some providers report none.
    if let Some(total_ms) = record.number(Field::TotalMs) {
        let first_token_ms = record.number(Field::FirstTokenMs).unwrap_or(0.0);
        if total_ms == 0.0 || total_ms < first_token_ms {
            record.remove(Field::TotalMs);
        }
    }
    Ok(())
}
