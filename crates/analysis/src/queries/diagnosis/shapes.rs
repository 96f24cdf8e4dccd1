//! What the distribution of an unhealthy metric looks like. A new shape is a function and a line in [`of`].

use serde::{Deserialize, Serialize};

use super::cases::Case;
use super::concentration::Concentration;
use super::periodic;
use super::waits::{Waits, at};
use crate::model::time::written;

/// The time-outs that people set, in seconds.
const TIMEOUTS: [f64; 14] = [
    600.0, 300.0, 120.0, 90.0, 60.0, 45.0, 30.0, 20.0, 15.0, 10.0, 5.0, 3.0, 2.0, 1.0,
];

/// Several can hold at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Shape {
    /// The median itself is slow.
    Shifted,
    /// A few are far slower than the median.
    LongTail,
    /// There are separate crowds.
    Multimodal,
    /// Slow requests come at regular times.
    Periodic,
    /// Slow requests are late by multiples of one round time.
    TimeoutMultiples,
}

/// Each with a sentence of evidence.
pub fn of(waits: &Waits, budget_ms: f64, labels: &[Concentration]) -> Vec<(Shape, String)> {
    let median = at(&waits.all, 0.5);
    let tail = at(&waits.all, 0.99);
    let is_long = tail >= median * if median > budget_ms { 4.0 } else { 2.0 };
    let has_give_ups = waits
        .slow()
        .iter()
        .any(|it| it.seen.ending.was_left_waiting());
    let bound = if has_give_ups { "at least " } else { "" };
    let found = [
        (
            Shape::Shifted,
            (median > budget_ms).then(|| "The median itself is over the budget.".to_owned()),
        ),
        (
            Shape::LongTail,
            is_long.then(|| {
                format!(
                    "The tail is long: p99 is {bound}{:.1} times the median.",
                    tail / median.max(1.0)
                )
            }),
        ),
        (
            Shape::Multimodal,
            two_crowds(&waits.unweighted(20_000)).map(|[low, high]| {
                format!(
                    "There are two crowds, around {} and {}.",
                    written(low),
                    written(high)
                )
            }),
        ),
        (
            Shape::Periodic,
            periodic::period_ms(&waits.all, labels)
                .map(|ms| format!("Slow requests recur every {}.", written(ms))),
        ),
        (
            Shape::TimeoutMultiples,
            timeout_ms(waits.fast(), waits.slow())
                .map(|ms| format!("Slow requests are late by multiples of {}.", written(ms))),
        ),
    ];
    found
        .into_iter()
        .filter_map(|(shape, evidence)| Some((shape, evidence?)))
        .collect()
}

/// Two peaks on a logarithmic scale, with a valley between them that chance does not explain.
fn two_crowds(values: &[f64]) -> Option<[f64; 2]> {
    let logs: Vec<_> = values.iter().map(|value| value.max(1.0).ln()).collect();
    let (n, low, high) = (logs.len(), logs[0], logs[logs.len() - 1]);
    let reach = ((logs[n * 3 / 4] - logs[n / 4]) * (n as f64).powf(-0.2)).clamp(0.12, 0.3);
    let below = |x: f64| logs.partition_point(|&log| log < x);
    let places: Vec<_> = (0..=((high - low) / reach * 3.0) as usize)
        .map(|step| low + step as f64 * reach / 3.0)
        .collect();
    let counts: Vec<_> = places
        .iter()
        .map(|x| (below(x + reach) - below(x - reach)) as f64)
        .collect();
    let highest =
        |range: std::ops::Range<usize>| range.max_by(|&a, &b| counts[a].total_cmp(&counts[b]));
    let valleys = (1..places.len()).filter_map(|valley| {
        let peaks = [highest(0..valley)?, highest(valley + 1..places.len())?];
        let (peak, floor, left) = (
            counts[peaks[0]].min(counts[peaks[1]]),
            counts[valley],
            below(places[valley]),
        );
        let depth = (peak - floor) / (peak + floor).sqrt();
        (floor < 0.6 * peak && depth > 3.5 && left.min(n - left) * 25 >= n)
            .then_some((depth, peaks))
    });
    valleys
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, peaks)| peaks.map(|peak| places[peak].exp()))
}

/// The longest time-out near whose multiples most of the delays lie.
fn timeout_ms(fast: &[Case], slow: &[Case]) -> Option<f64> {
    let (usual_ms, spread_ms) = if fast.is_empty() {
        (0.0, 1000.0)
    } else {
        (at(fast, 0.5), at(fast, 0.95) - at(fast, 0.05))
    };
    let fits = |&timeout_ms: &f64| {
        let tolerance_ms = spread_ms.clamp(0.05 * timeout_ms, 0.1 * timeout_ms);
        let delays: Vec<_> = slow
            .iter()
            .map(|case| case.ms - usual_ms)
            .filter(|&ms| ms > timeout_ms / 4.0)
            .collect();
        let near = |ms: &f64| {
            Some((ms / timeout_ms).round())
                .filter(|times| *times >= 1.0 && (ms - times * timeout_ms).abs() <= tolerance_ms)
        };
        let multiples: Vec<_> = delays.iter().filter_map(near).collect();
        let (hits, tries, chance) = (
            multiples.len() as f64,
            delays.len() as f64,
            2.0 * tolerance_ms / timeout_ms,
        );
        // One crowd a second or two out is any slow path. One crowd at ten seconds or more is a time-out.
        let crowds = multiples
            .chunk_by(|a, b| a == b)
            .filter(|same| same.len() >= 2 && same.len() * 20 >= multiples.len())
            .count();
        hits >= 0.75 * tries
            && hits * 5.0 >= slow.len() as f64
            && hits - tries * chance > 4.0 * (tries * chance).sqrt()
            && (crowds >= 2
                || (timeout_ms >= 10_000.0 && multiples.first() == Some(&1.0) && hits >= 5.0))
    };
    TIMEOUTS
        .into_iter()
        .map(|seconds| seconds * 1000.0)
        .find(fits)
}
