//! The detailed results of vLLM's and SGLang's serving benchmarks. A run has one list for each figure,
//! with an entry for each request.

use firstink_analysis::Figures;
use firstink_analysis::parse_timestamp;
use firstink_core::{Field, Outcome, Record};
use serde_json::{Map, Value};

use super::{Tool, as_it_is, fill, in_seconds};
use crate::import::columns::Meaning;
use crate::import::row::Row;

const LISTS: [&str; 6] = [
    "ttfts",
    "itls",
    "input_lens",
    "cached_tokens",
    "output_lens",
    "errors",
];

pub const TOOL: Tool = Tool {
    signs: &[&["ttfts.0"]],
    split_run: Some(split_run),
    is_answer: |_| true,
    columns: &[
        ("model_id", as_it_is(Field::Model)),
        ("max_concurrency", as_it_is(Field::Concurrency)),
        ("request_rate", Meaning::Tag("request_rate")),
        ("ttfts", in_seconds(Field::FirstTokenMs)),
        ("input_lens", as_it_is(Field::InputTokens)),
        ("cached_tokens", as_it_is(Field::CachedTokens)),
        ("output_lens", as_it_is(Field::OutputTokens)),
        ("errors", Meaning::Failure),
    ],
    derive,
};

/// What to say of a run that was saved without its lists.
pub fn explain_summary(json: &Value) -> Option<&'static str> {
    json.get("mean_ttft_ms").map(|_| {
        "it holds only a benchmark's summary; run vLLM's benchmark with --save-detailed, \
            or SGLang's with --output-details"
    })
}

/// Each row has its entry of each list, and the run's settings for `--map` to name.
fn split_run(run: Value) -> Result<Vec<Value>, String> {
    let (Some(members), Some(ttfts)) = (run.as_object(), run["ttfts"].as_array()) else {
        return Err(explain_summary(&run)
            .unwrap_or("`ttfts` must be a list")
            .into());
    };
    let is_setting = |(_, value): &(&String, &Value)| !value.is_array() && !value.is_object();
    let settings = members.iter().filter(is_setting);
    let settings: Map<_, _> = settings
        .map(|(key, value)| (key.clone(), value.clone()))
        .collect();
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
    fill(record, Field::Time, run_date_ms(row));
    let Some(gaps) = row.json["itls"].as_array() else {
        return Ok(());
    };
    let seconds = |gap: &Value| gap.as_f64().or_else(|| gap.as_str()?.parse().ok());
    let gaps_ms = gaps.iter().map(|gap| Some(seconds(gap)? * 1e3));
    let gaps_ms: Option<Vec<_>> = gaps_ms.collect();
    let gaps_ms = gaps_ms.ok_or("`itls` must hold lists of numbers")?;
    let first_ms = record.number(Field::FirstTokenMs);
    let total_ms = first_ms.map(|first_ms| first_ms + gaps_ms.iter().sum::<f64>());
    fill(record, Field::TotalMs, total_ms);
    let gaps = Figures::from_iter(gaps_ms);
    fill(record, Field::GapP50Ms, gaps.p50);
    fill(record, Field::GapP95Ms, gaps.p95);
    fill(record, Field::GapMaxMs, gaps.max);
    Ok(())
}

/// The requests' own start times are from a clock that has no date, so all get the run's.
fn run_date_ms(row: Row) -> Option<f64> {
    // `20260131-210000` differs from ISO 8601 only in its separator.
    parse_timestamp(&format!("{}Z", row.text("date")?.replace('-', "T")))
}
