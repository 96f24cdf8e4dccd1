//! Ollama's `/api/chat` and `/api/generate`.

use super::rules::Role::*;
use super::rules::Rule;
use super::{Dialect, Event, Output};
use crate::Field;

pub(super) const DIALECT: Dialect = Dialect {
    name: "ollama",
    signs: "model&done=true|false&message|response|thinking|created_at",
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

const NANOSECOND_MS: f64 = 1e-6;

fn read(event: &Event, out: &mut Output) {
    out.read_by(RULES, "prompt_eval_count - eval_count", event);
    let duration = |name| event.json.get(name).number();
    out.set_timing(
        Field::PrefillMs,
        duration("prompt_eval_duration"),
        NANOSECOND_MS,
    );
    // The total includes loading the model and waiting for the scheduler.
    let before_output = duration("total_duration")
        .zip(duration("eval_duration"))
        .map(|(total, output)| total - output);
    out.set_timing(Field::ServerFirstTokenMs, before_output, NANOSECOND_MS);
}
