//! Reads the concurrency ladder: from which rung requests wait, and for what.

use firstink_analysis::Figures;
use firstink_core::{Field, Record};

use super::Cell;

/// A smaller rise is no news, however small the wait was.
const LEAST_RISE_MS: f64 = 20.0;

/// Of a request's wait.
type Part = fn(&Record) -> Option<f64>;

/// `rungs` go upwards.
pub fn findings(rungs: &[Cell]) -> Vec<String> {
    let fails = |rung: &&Cell| rung.first_token.errors * 10 > rung.first_token.n;
    let refusal = rungs.iter().rev().take_while(fails).last().filter(|_| !fails(&&rungs[0])).map(|rung| {
        let (Figures { n, errors, .. }, at) = (&rung.first_token, rung.labels.concurrency.unwrap_or(1));
        format!(
            "Requests fail from concurrency {at}: {errors} of {} there. Look for a limit on open requests.",
            n + errors
        )
    });
    let sound = rungs
        .iter()
        .filter(|rung| rung.first_token.n > 0 && !(refusal.is_some() && fails(rung)));
    waits(&sound.collect::<Vec<_>>())
        .into_iter()
        .chain(refusal)
        .collect()
}

fn waits(rungs: &[&Cell]) -> Vec<String> {
    let [base, .., top] = *rungs else {
        return Vec::new();
    };
    let width = |rung: &Cell| rung.labels.concurrency.unwrap_or(1);
    let median = |rung: &Cell, part: Part| rung.answers().filter_map(part).collect::<Figures>().p50;
    let usual = base.first_token.p50.unwrap_or_default();
    // The first rung from which on a part of the wait has grown by most of what the whole wait was.
    let rise = |part: Part| {
        let from = median(base, part)?;
        let has_risen = |rung: &&&Cell| {
            median(rung, part).is_some_and(|ms| ms - from > (0.75 * usual).max(LEAST_RISE_MS))
        };
        let rung = rungs.iter().rev().take_while(has_risen).last()?;
        Some((width(rung), median(rung, part)?, from))
    };
    let is_told = base.prefill_ms.or(base.queue_ms).is_some();
    let waiting = if is_told {
        "Requests queue"
    } else {
        "Requests queue, or compete for prefill,"
    };
    let what = match (base.queue_ms, base.prefill_ms) {
        (Some(_), _) => "the server's queue",
        (_, Some(_)) => "the wait outside prefill",
        _ => "the first token",
    };
    let parts: [(&str, &str, Part); 3] = [
        (waiting, what, queued),
        ("Requests compete for compute", "prefill", |record| {
            record.number(Field::PrefillMs)
        }),
        (
            "The KV cache or its transfer falls behind",
            "waiting for KV",
            |record| record.number(Field::KvReadyMs),
        ),
    ];
    let finding = |(verdict, what, part): (&str, &str, _)| {
        let (at, ms, from) = rise(part)?;
        Some(format!(
            "{verdict} from concurrency {at}: {what} takes {ms:.0} ms there, and {from:.0} ms at {}.",
            width(base)
        ))
    };
    let mut findings: Vec<_> = parts.into_iter().filter_map(finding).collect();
    if findings.is_empty() {
        let tail = |rung: &Cell| rung.first_token.p95.unwrap_or_default();
        findings.push(if tail(top) > 3.0 * tail(base) + LEAST_RISE_MS {
            format!(
                "The median holds up to concurrency {}, but p95 goes from {:.0} to {:.0} ms: a few requests wait long.",
                width(top),
                tail(base),
                tail(top)
            )
        } else {
            format!("No queueing shows up to concurrency {}.", width(top))
        });
    }
    findings
}

/// The server's own account, or else what its other stages leave of the wait.
fn queued(record: &Record) -> Option<f64> {
    let stages: f64 = [Field::PrefillMs, Field::KvReadyMs]
        .iter()
        .filter_map(|&field| record.number(field))
        .sum();
    record.number(Field::QueueMs).or(Some(
        (record.number(Field::FirstTokenMs)? - stages).max(0.0),
    ))
}
