//! Finds what makes a run's figures mislead.

use std::collections::{BTreeMap, BTreeSet};

use firstink_analysis::{Metric, Request, View};
use firstink_core::{Field, Outcome, Record};

use super::cell::Cell;
use super::labels::{Labels, is_left_out};
use super::prefix::Prefix;

/// A fault that some answers may have.
struct Check {
    /// Returns `None` for an answer that the check does not apply to.
    has_fault: fn(&Record) -> Option<bool>,
    /// The warning, which follows a count such as "3 of 15".
    message: &'static str,
}

const CHECKS: &[Check] = &[
    Check {
        has_fault: missed_the_cache,
        message: "warm calls missed the cache. The prefix changed, was too short to be cached, was evicted, or went to another replica.",
    },
    Check {
        has_fault: lacks_cached_tokens,
        message: "warm calls reported no cached tokens, so their hit rate is unknown.",
    },
    Check {
        has_fault: hit_the_cache_when_cold,
        message: "cold calls were served from the cache, so they are no cold ones. For a log, --replay-salt prevents that.",
    },
    Check {
        has_fault: lacks_content,
        message: "answers were cut off before any content, or had none. A model that reasons needs a higher --max-tokens.",
    },
    Check {
        has_fault: missed_its_size,
        message: "cold prompts are over a fifth off their size. It is below the smallest conversation, or calibration failed.",
    },
    Check {
        has_fault: lacks_token_counts,
        message: "answers gave no token counts, so their sizes are guesses.",
    },
    Check {
        has_fault: was_buffered,
        message: "answers came in one piece. Something on the way buffers, so their first token is really their last.",
    },
];

pub fn of(records: &[Record], cells: &[Cell], prefix: &Prefix) -> Vec<String> {
    let mut warnings = Vec::new();
    warnings.extend(failures(records));

    let mut targets = BTreeMap::new();
    for Cell { labels, .. } in cells {
        targets.insert((&labels.model, &labels.channel), labels);
    }
    for target in targets.into_values() {
        warnings.extend(prefix.add_to(of_target(records, target), target));
    }

    if cells.iter().any(has_uneven_answers) {
        let warning = "Answers that should all be as long as --max-tokens are not, so their total times do not compare. \
            On llama.cpp and vLLM, add --extra-body '{\"ignore_eos\":true}'.";
        warnings.push(warning.into());
    }
    let small_cells = cells
        .iter()
        .filter(|cell| !cell.first_token.tail_ok)
        .count();
    if small_cells > 0 {
        warnings.push(format!(
            "{small_cells} of {} lines (*) have under 100 samples: too few for a tail. Read their p50, not their p95.",
            cells.len()
        ));
    }
    warnings
}

/// Checks the completed answers of the model and the channel that `target` names.
fn of_target(records: &[Record], target: &Labels) -> Vec<String> {
    let answers: Vec<_> = records
        .iter()
        .filter(|record| record.outcome() == Some(Outcome::Completed))
        .filter(|record| !is_left_out(record) && record.text(Field::Phase) != Some("models"))
        .filter(|record| Labels::of(record).has_same_target(target))
        .collect();
    CHECKS
        .iter()
        .filter_map(|check| check.warning(&answers))
        .chain(mixed_models(&answers))
        .collect()
}

impl Check {
    fn warning(&self, answers: &[&Record]) -> Option<String> {
        let verdicts: Vec<_> = answers.iter().copied().filter_map(self.has_fault).collect();
        let faults = verdicts.iter().filter(|&&has_fault| has_fault).count();
        if faults == 0 {
            return None;
        }
        Some(format!("{faults} of {} {}", verdicts.len(), self.message))
    }
}

fn missed_the_cache(record: &Record) -> Option<bool> {
    if !should_hit(record) {
        return None;
    }
    // A turn of a log may add more than all that came before it.
    let min_rate = if is_replay(record) { 0.1 } else { 0.5 };
    Some(hit_rate(record)? < min_rate)
}

fn lacks_cached_tokens(record: &Record) -> Option<bool> {
    if !should_hit(record) {
        return None;
    }
    Some(hit_rate(record).is_none())
}

fn hit_the_cache_when_cold(record: &Record) -> Option<bool> {
    if !is_cold_session(record) {
        return None;
    }
    Some(hit_rate(record)? >= 0.5)
}

fn lacks_content(record: &Record) -> Option<bool> {
    let has_tool_call = record.get(Field::FirstToolMs).is_some();
    Some(record.number(Field::ContentChars) == Some(0.0) && !has_tool_call)
}

fn missed_its_size(record: &Record) -> Option<bool> {
    if !is_cold_session(record) {
        return None;
    }
    let actual = record.number(Field::InputTokens)?;
    let target = record.number(Field::TargetTokens)?;
    Some((actual / target - 1.0).abs() > 0.2)
}

fn lacks_token_counts(record: &Record) -> Option<bool> {
    let has_target_size = record.get(Field::TargetTokens).is_some();
    if !has_target_size {
        return None;
    }
    Some(record.get(Field::InputTokens).is_none())
}

fn was_buffered(record: &Record) -> Option<bool> {
    Some(record.text(Field::Buffered) == Some("whole"))
}

/// The share of the prompt that was cached, exactly as `firstink report` has it.
fn hit_rate(record: &Record) -> Option<f64> {
    let metric: Metric = "hit_rate".parse().expect("the metric is known");
    let request = Request::alone(record.clone());
    metric.of(&View::outermost(&request))
}

/// An arm, or a variant that is not stable, may well be meant to miss the cache.
fn should_hit(record: &Record) -> bool {
    let variant = record.text(Field::Variant).unwrap_or_default();
    let may_miss = match record.text(Field::Experiment) {
        Some("cache_break") => !variant.starts_with("stable"),
        Some("ab") => true,
        _ => false,
    };
    record.text(Field::Phase) == Some("warm") && !may_miss
}

/// A prompt that is only a question does not count, because the chat template's own opening is much of it.
fn is_cold_session(record: &Record) -> bool {
    let is_session = record.get(Field::TargetTokens).is_some() || is_replay(record);
    is_session && record.text(Field::Phase) == Some("cold")
}

fn is_replay(record: &Record) -> bool {
    record.text(Field::Experiment) == Some("replay")
}

fn failures(records: &[Record]) -> Option<String> {
    let mut counts = BTreeMap::<_, usize>::new();
    for record in records {
        let kind = match (record.outcome(), record.number(Field::Status)) {
            (Some(Outcome::Error), Some(status @ 300.0..)) => format!("HTTP {status}"),
            (Some(Outcome::Error), _) => record.text(Field::ErrorType).unwrap_or("error").into(),
            (Some(Outcome::Truncated), _) => "broken off".into(),
            _ => continue,
        };
        *counts.entry(kind).or_default() += 1;
    }
    if counts.is_empty() {
        return None;
    }
    let total: usize = counts.values().sum();
    let kinds: Vec<_> = counts
        .iter()
        .map(|(kind, count)| format!("{kind}: {count}"))
        .collect();
    Some(format!(
        "{total} of {} requests failed ({}). \
         Errors are in no figure; a stream that broke off counts with its first token.",
        records.len(),
        kinds.join(", ")
    ))
}

fn mixed_models(answers: &[&Record]) -> Option<String> {
    let served: BTreeSet<_> = answers
        .iter()
        .filter_map(|record| record.entry(Field::Tags, "served_model"))
        .collect();
    if served.len() <= 1 {
        return None;
    }
    let names = Vec::from_iter(served).join(", ");
    Some(format!("Several models answered: {names}."))
}

fn has_uneven_answers(cell: &Cell) -> bool {
    if !matches!(cell.labels.experiment.as_str(), "decode" | "concurrency") {
        return false;
    }
    let lengths = cell.figures("output_tokens");
    match (lengths.p5, lengths.max) {
        (Some(short), Some(longest)) => short < 0.9 * longest,
        _ => false,
    }
}
