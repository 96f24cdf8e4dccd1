//! What the columns of a sheet mean: our own fields, and those of the tools that people have results from.

use std::collections::HashMap;
use std::sync::LazyLock;

use firstink_core::Field;

use crate::column_name::normalised_name;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Meaning {
    /// The column holds this field. A number in it is multiplied by the factor.
    Field(Field, f64),
    /// The column holds the tag with this name.
    Tag(&'static str),
    /// The column says whether the request succeeded.
    Success,
    /// The column is empty unless the request failed.
    Failure,
}

/// A column that holds a field in the record's own unit.
pub const fn unscaled(field: Field) -> Meaning {
    Meaning::Field(field, 1.0)
}

/// A column that holds a duration in seconds.
pub const fn in_seconds(field: Field) -> Meaning {
    Meaning::Field(field, 1e3)
}

/// The names that other tools and people use, which differ from the record's.
const FOREIGN: &[(&str, Meaning)] = &[
    // A plain sheet.
    ("ttft_ms", unscaled(Field::FirstTokenMs)),
    ("e2e_ms", unscaled(Field::TotalMs)),
    ("e2e_s", in_seconds(Field::TotalMs)),
    ("timestamp", unscaled(Field::Time)),
    ("date", unscaled(Field::Time)),
    ("success", Meaning::Success),
    // LLMPerf.
    ("ttft_s", in_seconds(Field::FirstTokenMs)),
    ("end_to_end_latency_s", in_seconds(Field::TotalMs)),
    ("number_input_tokens", unscaled(Field::InputTokens)),
    ("number_output_tokens", unscaled(Field::OutputTokens)),
    ("error_code", Meaning::Failure),
    // The coding-agent harness. Its first chunk is the first one with output.
    ("ttft_first_chunk_s", in_seconds(Field::FirstTokenMs)),
    ("ttft_content_s", in_seconds(Field::FirstContentMs)),
    ("total_s", in_seconds(Field::TotalMs)),
    ("prompt_tokens", unscaled(Field::InputTokens)),
    ("completion_tokens", unscaled(Field::OutputTokens)),
    ("turn", unscaled(Field::Step)),
    ("timestamp_utc", unscaled(Field::Time)),
    ("run_id", Meaning::Tag("run_id")),
    ("served_model", Meaning::Tag("served_model")),
    ("error", Meaning::Failure),
];

/// The meanings by normalised name. Our own fields are inserted last, so they win over foreign names.
static USUAL: LazyLock<HashMap<String, Meaning>> = LazyLock::new(|| {
    let own = Field::ALL
        .iter()
        .map(|&field| (field.name(), unscaled(field)));
    FOREIGN
        .iter()
        .copied()
        .chain(own)
        .map(|(name, meaning)| (normalised_name(name), meaning))
        .collect()
});

/// What a column means if no mapping says otherwise.
pub fn usual_meaning(column: &str) -> Option<Meaning> {
    USUAL.get(&normalised_name(column)).copied()
}

impl Meaning {
    pub fn is_duration(self) -> bool {
        matches!(self, Self::Field(field, _) if field.name().ends_with("_ms"))
    }
}
