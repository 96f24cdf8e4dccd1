//! What makes a run's figures mislead.

use std::collections::{BTreeMap, BTreeSet};

use firstink_core::{Field, Outcome, Record};

use super::{Cell, Labels, Names, is_left_out};

pub fn of(records: &[Record], cells: &[Cell], names: &Names) -> Vec<String> {
    let mut all = Vec::from_iter(failures(records));
    for whose in cells
        .iter()
        .map(|cell| (&cell.labels.model, &cell.labels.channel))
        .collect::<BTreeSet<_>>()
    {
        let is_theirs = |labels: &Labels| (&labels.model, &labels.channel) == whose;
        let answers = records
            .iter()
            .filter(|it| it.outcome() == Some(Outcome::Completed) && !is_left_out(it));
        let answers: Vec<_> = answers
            .filter(|it| is_theirs(&Labels::of(it)) && it.text(Field::Phase) != Some("models"))
            .collect();
        let found = CHECKS
            .iter()
            .filter_map(|check| check.warning(&answers))
            .chain(mixed_models(&answers));
        let first = cells
            .iter()
            .position(|cell| is_theirs(&cell.labels))
            .unwrap_or(0);
        all.extend(names.before(&cells[first..], found.collect()));
    }
    all.extend(cells.iter().filter(|it| has_uneven_answers(it)).take(1).map(|_| {
        "Answers that should all be as long as --max-tokens are not, so their total times do not compare. \
        On llama.cpp and vLLM, add --extra-body '{\"ignore_eos\":true}'."
            .into()
    }));
    let thin = cells
        .iter()
        .filter(|cell| !cell.first_token.tail_ok)
        .count();
    all.extend((thin > 0).then(|| {
        format!(
            "{thin} of {} lines (*) have under 100 samples: too few for a tail. Read their p50, not their p95.",
            cells.len()
        )
    }));
    all
}

/// Some of the answers that it applies to have a fault.
struct Check {
    /// `None` where it does not apply.
    has_fault: fn(&Record) -> Option<bool>,
    words: &'static str,
}

const CHECKS: &[Check] = &[
    Check {
        has_fault: |it| {
            // A turn of a log may add more than all that came before it.
            let least = if it.text(Field::Experiment) == Some("replay") {
                0.1
            } else {
                0.5
            };
            hit_rate(it)
                .filter(|_| should_hit(it))
                .map(|rate| rate < least)
        },
        words: "warm calls missed the cache. The prefix changed, was too short to be cached, was evicted, or went to another replica.",
    },
    Check {
        has_fault: |it| should_hit(it).then(|| hit_rate(it).is_none()),
        words: "warm calls reported no cached tokens, so their hit rate is unknown.",
    },
    Check {
        has_fault: |it| {
            hit_rate(it)
                .filter(|_| is_cold_session(it))
                .map(|rate| rate >= 0.5)
        },
        words: "cold calls were served from the cache, so they are no cold ones. For a log, --replay-salt prevents that.",
    },
    Check {
        has_fault: |it| {
            Some(
                it.number(Field::ContentChars) == Some(0.0) && it.get(Field::FirstToolMs).is_none(),
            )
        },
        words: "answers were cut off before any content, or had none. A model that reasons needs a higher --max-tokens.",
    },
    Check {
        has_fault: |it| {
            let (real, wanted) = (
                it.number(Field::InputTokens)?,
                it.number(Field::TargetTokens)?,
            );
            is_cold_session(it).then(|| (real / wanted - 1.0).abs() > 0.2)
        },
        words: "cold prompts are over a fifth off their size. It is below the smallest conversation, or calibration failed.",
    },
    Check {
        has_fault: |it| {
            it.get(Field::TargetTokens)
                .map(|_| it.get(Field::InputTokens).is_none())
        },
        words: "answers gave no token counts, so their sizes are guesses.",
    },
    Check {
        has_fault: |it| Some(it.text(Field::Buffered) == Some("whole")),
        words: "answers came in one piece. Something on the way buffers, so their first token is really their last.",
    },
];

impl Check {
    fn warning(&self, answers: &[&Record]) -> Option<String> {
        let verdicts: Vec<_> = answers
            .iter()
            .filter_map(|record| (self.has_fault)(record))
            .collect();
        let faults = verdicts.iter().filter(|&&has_fault| has_fault).count();
        (faults > 0).then(|| format!("{faults} of {} {}", verdicts.len(), self.words))
    }
}

fn hit_rate(record: &Record) -> Option<f64> {
    Some(
        record.number(Field::CachedTokens)?
            / record
                .number(Field::InputTokens)
                .filter(|&tokens| tokens > 0.0)?,
    )
}

/// An arm, or a variant that is not stable, may well be meant to miss.
fn should_hit(record: &Record) -> bool {
    let may_miss = match record.text(Field::Experiment) {
        Some("cache_break") => !record
            .text(Field::Variant)
            .is_some_and(|name| name.starts_with("stable")),
        experiment => experiment == Some("ab"),
    };
    record.text(Field::Phase) == Some("warm") && !may_miss
}

/// In a lone question, the chat template's own opening is much of the prompt.
fn is_cold_session(record: &Record) -> bool {
    let is_session = record.get(Field::TargetTokens).is_some()
        || record.text(Field::Experiment) == Some("replay");
    is_session && record.text(Field::Phase) == Some("cold")
}

fn failures(records: &[Record]) -> Option<String> {
    let mut kinds = BTreeMap::<_, usize>::new();
    for record in records {
        let kind = match (record.outcome(), record.number(Field::Status)) {
            (Some(Outcome::Error), Some(status @ 300.0..)) => format!("HTTP {status}"),
            (Some(Outcome::Error), _) => record.text(Field::ErrorType).unwrap_or("error").into(),
            (Some(Outcome::Truncated), _) => "broken off".into(),
            _ => continue,
        };
        *kinds.entry(kind).or_default() += 1;
    }
    let (count, list) = (
        kinds.values().sum::<usize>(),
        kinds.iter().map(|(kind, count)| format!("{kind}: {count}")),
    );
    let list = list.collect::<Vec<_>>().join(", ");
    (count > 0).then(|| format!("{count} of {} requests failed ({list}). Errors are in no figure; a stream that broke off counts with its first token.", records.len()))
}

fn mixed_models(answers: &[&Record]) -> Option<String> {
    let served: BTreeSet<_> = answers
        .iter()
        .filter_map(|it| it.entry(Field::Tags, "served_model"))
        .collect();
    (served.len() > 1).then(|| {
        format!(
            "Several models answered: {}.",
            Vec::from_iter(served).join(", ")
        )
    })
}

fn has_uneven_answers(cell: &Cell) -> bool {
    let lengths = cell.figures("output_tokens");
    ["decode", "concurrency"].contains(&cell.labels.experiment.as_str())
        && lengths
            .p5
            .zip(lengths.max)
            .is_some_and(|(shortest, longest)| shortest < 0.9 * longest)
}
