//! OpenRouter's activity export.

use firstink_core::{Field, Outcome, Record};

use super::{Tool, as_it_is, identify};
use crate::import::columns::Meaning;
use crate::import::row::Row;

pub const TOOL: Tool = Tool {
    signs: &[
        &["time_to_first_token_ms"],
        &["generation_id", "model_permaslug", "generation_time_ms"],
    ],
    split_run: None,
    is_answer: |_| true,
    columns: &[
        ("generation_id", as_it_is(Field::ResponseId)),
        ("created_at", as_it_is(Field::Time)),
        ("model_permaslug", as_it_is(Field::Model)),
        ("provider_name", Meaning::Tag("provider")),
        ("time_to_first_token_ms", as_it_is(Field::FirstTokenMs)),
        ("generation_time_ms", as_it_is(Field::TotalMs)),
        ("tokens_prompt", as_it_is(Field::InputTokens)),
        ("tokens_cached", as_it_is(Field::CachedTokens)),
        ("tokens_completion", as_it_is(Field::OutputTokens)),
        ("tokens_reasoning", as_it_is(Field::ReasoningTokens)),
    ],
    derive,
};

fn derive(row: Row, record: &mut Record) -> Result<(), String> {
    identify(record, "openrouter", row.text("generation_id"));
    if row.says("finish_reason_normalized", "error") {
        record.set_text(Field::Outcome, Outcome::Error.name());
    } else if row.is_true("cancelled") {
        record.set_text(Field::Outcome, Outcome::Aborted.name());
    }
    // The generation time includes the wait for the first token, but some providers report none.
    let total_ms = record.number(Field::TotalMs);
    if total_ms == Some(0.0) || total_ms < record.number(Field::FirstTokenMs) {
        record.remove(Field::TotalMs);
    }
    Ok(())
}
