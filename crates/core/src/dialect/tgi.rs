//! Hugging Face's Text Generation Inference, on its own `/generate_stream`.

use super::rules::Role::*;
use super::rules::Rule;
use super::{Dialect, Event, Output};

pub(super) const DIALECT: Dialect = Dialect {
    name: "tgi",
    signs: "token.special=true|false",
    read,
    marks_its_end: true,
};

/// The last event repeats the whole text, and has `details` only on request.
const RULES: &[Rule] = &[
    Rule(Content, "token.text", "token.special=false"),
    Rule(Finish, "details.finish_reason", ""),
];

fn read(event: &Event, out: &mut Output) {
    out.read_by(
        RULES,
        "details.input_length - details.generated_tokens",
        event,
    );
    out.ended |= event.json.has("generated_text");
}
