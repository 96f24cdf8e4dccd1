//! The detailed results of vLLM's and SGLang's serving benchmarks. A run has one list for each figure,
//! with an entry for each request.

use firstink_analysis::{Figures, parse_timestamp};
use firstink_core::{Field, Outcome, Record};
use serde_json::{Map, Value};

use super::tool::{Tool, set_if_absent};
use crate::import::columns::{Meaning, in_seconds, unscaled};
use crate::import::row::Row;

const LISTS: [&str; 6] = [
    "ttfts",
    "itls",
    "input_lens",
    "cached_tokens",
    "output_lens",
    "errors",
];

const SUMMARY_ONLY: &str = "it holds only a benchmark's summary; run vLLM's benchmark with \
    --save-detailed, or SGLang's with --output-details";

pub const TOOL: Tool = Tool {
    signature: &[&["ttfts.0"]],
    split_run: Some(split_run),
    is_answer: |_| true,
    columns: &[
        ("model_id", unscaled(Field::Model)),
        ("max_concurrency", unscaled(Field::Concurrency)),
        ("request_rate", Meaning::Tag("request_rate")),
        ("ttfts", in_seconds(Field::FirstTokenMs)),
        ("input_lens", unscaled(Field::InputTokens)),
        ("cached_tokens", unscaled(Field::CachedTokens)),
        ("output_lens", unscaled(Field::OutputTokens)),
        ("errors", Meaning::Failure),
    ],
    derive,
};

/// Returns an error message if this is a run that was saved without its lists.
pub fn explain_summary(json: &Value) -> Option<&'static str> {
    json.get("mean_ttft_ms").is_some().then_some(SUMMARY_ONLY)
}

/// Each row has its entry of each list, and the run's settings for `--map` to name.
fn split_run(run: Value) -> Result<Vec<Value>, String> {
    let Some(ttfts) = run["ttfts"].as_array() else {
        let cause = explain_summary(&run).unwrap_or("`ttfts` must be a list");
        return Err(cause.into());
    };
    let mut settings = Map::new();
    for (key, value) in run.as_object().into_iter().flatten() {
        if !value.is_array() && !value.is_object() {
            settings.insert(key.clone(), value.clone());
        }
    }
    let mut rows = vec![settings; ttfts.len()];
    for name in LISTS {
        let Some(list) = run[name].as_array() else {
            continue;
        };
        if list.len() != rows.len() {
            return Err(format!("`{name}` and `ttfts` differ in length"));
        }
        for (row, entry) in rows.iter_mut().zip(list) {
            row.insert(name.into(), entry.clone());
        }
    }
    Ok(rows.into_iter().map(Value::Object).collect())
}

fn derive(row: Row, record: &mut Record) -> Result<(), String> {
    // A failure may come without a message. Both tools then count no output.
    if record.number(Field::OutputTokens) == Some(0.0) {
        record.set_text(Field::Outcome, Outcome::Error.name());
    }
    set_if_absent(record, Field::Time, run_date_ms(row));
    let Some(gaps) = row.json["itls"].as_array() else {
        return Ok(());
    };
    let gaps_ms: Option<Vec<_>> = gaps.iter().map(gap_ms).collect();
    let gaps_ms = gaps_ms.ok_or("`itls` must hold lists of numbers")?;
    let first_ms = record.number(Field::FirstTokenMs);
    let total_ms = first_ms.map(|first_ms| first_ms + gaps_ms.iter().sum::<f64>());
    set_if_absent(record, Field::TotalMs, total_ms);
    let gaps = Figures::from_iter(gaps_ms);
    set_if_absent(record, Field::GapP50Ms, gaps.p50);
    set_if_absent(record, Field::GapP95Ms, gaps.p95);
    set_if_absent(record, Field::GapMaxMs, gaps.max);
    Ok(())
}

/// A gap is in seconds, as a number or as a string.
fn gap_ms(gap: &Value) -> Option<f64> {
    let seconds = match gap {
        Value::String(text) => text.parse().ok()?,
        _ => gap.as_f64()?,
    };
    Some(seconds * 1e3)
}

/// The requests' own start times are from a clock that has no date, so all get the run's.
fn run_date_ms(row: Row) -> Option<f64> {
    // `20260131-210000` differs from ISO 8601 only in its separator.
    parse_timestamp(&format!("{}Z", row.text("date")?.replace('-', "T")))
}
