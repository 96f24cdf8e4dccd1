//! Hugging Face's Text Generation Inference, on its own `/generate_stream`.

use super::definition::Dialect;
use super::event::Event;
use super::output::Output;
use super::rules::Role::*;
use super::rules::Rule;
use super::usage::usage_paths;

pub(super) const DIALECT: Dialect = Dialect {
    name: "tgi",
    signatures: "token.special=true|false",
    read,
    marks_its_end: true,
};

/// The last event repeats the whole text, and has `details` only on request.
const RULES: &[Rule] = &[
    Rule(Content, "token.text", "token.special=false"),
    Rule(Finish, "details.finish_reason", ""),
];

const USAGE: &str = usage_paths! {
    input: "details.input_length",
    cached: "-",
    output: "details.generated_tokens",
};

fn read(event: &Event, out: &mut Output) {
    out.apply_rules(RULES, event);
    out.usage.read(event.json, USAGE);
    out.ended |= event.json.has("generated_text");
}
