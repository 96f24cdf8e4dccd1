//! GuideLLM's `benchmarks.json`. A sweep has several benchmarks, which the tag `benchmark` numbers.

use firstink_core::{Field, Outcome};
use serde_json::Value;

use super::tool::Tool;
use crate::import::columns::{Meaning, in_seconds, unscaled};
use crate::import::row::find;

/// An incomplete request was still under way when its benchmark ended.
const LISTS: [(&str, Outcome); 3] = [
    ("successful", Outcome::Completed),
    ("errored", Outcome::Error),
    ("incomplete", Outcome::Aborted),
];

/// Where GuideLLM's versions name a benchmark's model.
const MODEL_PATHS: [&str; 2] = ["config.backend.model", "worker.backend_model"];

pub const TOOL: Tool = Tool {
    signature: &[&["benchmarks.0.requests"]],
    split_run: Some(split_run),
    is_answer: |_| true,
    columns: &[
        ("outcome", unscaled(Field::Outcome)),
        ("benchmark", Meaning::Tag("benchmark")),
        ("response_id", unscaled(Field::ResponseId)),
        ("start_time", unscaled(Field::Time)),
        ("request_start_time", unscaled(Field::Time)),
        ("time_to_first_token_ms", unscaled(Field::FirstTokenMs)),
        (
            "time_to_first_output_token_ms",
            unscaled(Field::FirstContentMs),
        ),
        ("request_latency", in_seconds(Field::TotalMs)),
        ("prompt_tokens", unscaled(Field::InputTokens)),
        ("cached_tokens", unscaled(Field::CachedTokens)),
        ("output_tokens", unscaled(Field::OutputTokens)),
    ],
    derive: |_, _| Ok(()),
};

fn split_run(mut run: Value) -> Result<Vec<Value>, String> {
    let benchmarks = run.get_mut("benchmarks").and_then(Value::as_array_mut);
    let benchmarks = benchmarks.ok_or("`benchmarks` must be a list")?;
    let mut rows = Vec::new();
    for (number, benchmark) in (1..).zip(benchmarks) {
        let model = MODEL_PATHS.iter().find_map(|path| find(benchmark, path));
        let model = model.map_or(Value::Null, |model| model.into_owned());
        for (name, outcome) in LISTS {
            let list = benchmark.pointer_mut(&format!("/requests/{name}"));
            let Some(Value::Array(requests)) = list.map(Value::take) else {
                continue;
            };
            for mut request in requests {
                if let Some(members) = request.as_object_mut() {
                    members.insert("outcome".into(), outcome.name().into());
                    members.insert("benchmark".into(), number.into());
                    members.insert("model".into(), model.clone());
                }
                rows.push(request);
            }
        }
    }
    Ok(rows)
}
