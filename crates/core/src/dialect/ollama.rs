//! Ollama's `/api/chat` and `/api/generate`.

use super::definition::Dialect;
use super::event::Event;
use super::output::Output;
use super::rules::Role::*;
use super::rules::Rule;
use super::usage::usage_paths;
use crate::record::Field;

pub(super) const DIALECT: Dialect = Dialect {
    name: "ollama",
    signatures: "model&done=true|false&message|response|thinking|created_at",
    read,
    marks_its_end: true,
};

const RULES: &[Rule] = &[
    Rule(Reasoning, "message.thinking|thinking", ""),
    Rule(Content, "message.content|response", ""),
    Rule(Tool, "", "message.tool_calls"),
    Rule(Model, "model", ""),
    Rule(End, "", "done"),
    Rule(Error, "", "done_reason=error"),
];

const USAGE: &str = usage_paths! {
    input: "prompt_eval_count",
    cached: "-",
    output: "eval_count",
};

const NANOSECOND_MS: f64 = 1e-6;

fn read(event: &Event, out: &mut Output) {
    out.apply_rules(RULES, event);
    out.usage.read(event.json, USAGE);
    let duration = |name| event.json.get(name).number();
    out.set_timing(
        Field::PrefillMs,
        duration("prompt_eval_duration"),
        NANOSECOND_MS,
    );
    // The total includes loading the model and waiting for the scheduler.
    if let Some(total) = duration("total_duration")
        && let Some(output) = duration("eval_duration")
    {
        out.set_timing(
            Field::ServerFirstTokenMs,
            Some(total - output),
            NANOSECOND_MS,
        );
    }
}
