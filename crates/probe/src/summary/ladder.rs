//! Reads the concurrency ladder: from which rung requests wait, and for what.

use firstink_core::{Field, Record};

use super::cell::Cell;

/// A smaller rise is not reported, however short the wait was before.
const MIN_RISE_MS: f64 = 20.0;

/// A part of a request's wait that may grow with the load.
struct Stage {
    name: &'static str,
    /// What it means if the stage grows.
    verdict: &'static str,
    duration_ms: fn(&Record) -> Option<f64>,
}

const PREFILL: Stage = Stage {
    name: "prefill",
    verdict: "Requests compete for compute",
    duration_ms: |record| record.number(Field::PrefillMs),
};

const KV_WAIT: Stage = Stage {
    name: "waiting for KV",
    verdict: "The KV cache or its transfer falls behind",
    duration_ms: |record| record.number(Field::KvReadyMs),
};

/// `rungs` must be in order of rising concurrency.
pub fn findings(rungs: &[Cell]) -> Vec<String> {
    let failure = failure_finding(rungs);
    let usable: Vec<_> = rungs
        .iter()
        .filter(|rung| rung.first_token.n > 0)
        .filter(|rung| failure.is_none() || !has_many_errors(rung))
        .collect();
    let mut findings = wait_findings(&usable);
    findings.extend(failure);
    findings
}

/// Names the rung from which all higher ones fail. If the lowest rung fails too, the load is not the cause.
fn failure_finding(rungs: &[Cell]) -> Option<String> {
    if has_many_errors(rungs.first()?) {
        return None;
    }
    let failing_from_top = rungs.iter().rev().take_while(|rung| has_many_errors(rung));
    let rung = failing_from_top.last()?;
    let errors = rung.first_token.errors;
    Some(format!(
        "Requests fail from concurrency {}: {errors} of {} there. Look for a limit on open requests.",
        concurrency(rung),
        rung.first_token.n + errors
    ))
}

fn wait_findings(rungs: &[&Cell]) -> Vec<String> {
    let [base, .., top] = *rungs else {
        return Vec::new();
    };
    let findings: Vec<_> = [queue_stage(base), PREFILL, KV_WAIT]
        .iter()
        .filter_map(|stage| rise_finding(stage, rungs))
        .collect();
    if findings.is_empty() {
        return vec![tail_finding(base, top)];
    }
    findings
}

/// Names the rung from which a stage has grown by most of the lowest rung's whole wait, and stays so.
fn rise_finding(stage: &Stage, rungs: &[&Cell]) -> Option<String> {
    let base = rungs.first()?;
    let base_ms = base.median_of(stage.duration_ms)?;
    let whole_wait_ms = base.first_token.p50.unwrap_or_default();
    let threshold_ms = (0.75 * whole_wait_ms).max(MIN_RISE_MS);
    let has_risen = |rung: &Cell| {
        rung.median_of(stage.duration_ms)
            .is_some_and(|ms| ms - base_ms > threshold_ms)
    };
    let risen_from_top = rungs.iter().rev().take_while(|rung| has_risen(rung));
    let rung = risen_from_top.last()?;
    Some(format!(
        "{} from concurrency {}: {} takes {:.0} ms there, and {base_ms:.0} ms at {}.",
        stage.verdict,
        concurrency(rung),
        stage.name,
        rung.median_of(stage.duration_ms)?,
        concurrency(base)
    ))
}

/// Says whether the tail grows, for a ladder on which no median does.
fn tail_finding(base: &Cell, top: &Cell) -> String {
    let base_p95 = base.first_token.p95.unwrap_or_default();
    let top_p95 = top.first_token.p95.unwrap_or_default();
    let highest = concurrency(top);
    if top_p95 > 3.0 * base_p95 + MIN_RISE_MS {
        format!(
            "The median holds up to concurrency {highest}, but p95 goes from {base_p95:.0} to {top_p95:.0} ms: \
             a few requests wait long."
        )
    } else {
        format!("No queueing shows up to concurrency {highest}.")
    }
}

/// How much can be said about queueing depends on which times the server reports.
fn queue_stage(base: &Cell) -> Stage {
    let (name, verdict) = match (base.queue_ms, base.prefill_ms) {
        (Some(_), _) => ("the server's queue", "Requests queue"),
        (None, Some(_)) => ("the wait outside prefill", "Requests queue"),
        (None, None) => ("the first token", "Requests queue, or compete for prefill,"),
    };
    Stage {
        name,
        verdict,
        duration_ms: queue_ms,
    }
}

/// The queue time that the server reports, or else what its other stages leave of the wait.
fn queue_ms(record: &Record) -> Option<f64> {
    let first_token_ms = record.number(Field::FirstTokenMs)?;
    if let Some(reported_ms) = record.number(Field::QueueMs) {
        return Some(reported_ms);
    }
    let prefill_ms = record.number(Field::PrefillMs).unwrap_or(0.0);
    let kv_ready_ms = record.number(Field::KvReadyMs).unwrap_or(0.0);
    Some((first_token_ms - (prefill_ms + kv_ready_ms)).max(0.0))
}

fn has_many_errors(rung: &Cell) -> bool {
    rung.first_token.errors * 10 > rung.first_token.n
}

fn concurrency(rung: &Cell) -> u64 {
    rung.labels.concurrency.unwrap_or(1)
}
