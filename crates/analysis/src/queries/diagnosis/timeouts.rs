//! Whether slow requests are late by multiples of one time-out.

use super::cases::Case;
use super::waits::percentile;

/// The time-outs that people set, in seconds, from the longest to the shortest.
const TIMEOUTS: [f64; 14] = [
    600.0, 300.0, 120.0, 90.0, 60.0, 45.0, 30.0, 20.0, 15.0, 10.0, 5.0, 3.0, 2.0, 1.0,
];
/// The spread of ordinary waits that is assumed if no request is fast.
const DEFAULT_SPREAD_MS: f64 = 1000.0;
/// The bounds of how far a delay may be from a multiple, as shares of the time-out.
const MIN_TOLERANCE: f64 = 0.05;
const MAX_TOLERANCE: f64 = 0.1;
/// A delay up to this share of the time-out says nothing for or against it.
const MAX_IGNORED_DELAY: f64 = 0.25;
/// This share of the other delays must lie near a multiple.
const MIN_HIT_SHARE: f64 = 0.75;
/// At least one slow request in this many must lie near a multiple.
const MIN_HITS_ONE_IN: f64 = 5.0;
/// The hits must exceed what chance gives by this many standard deviations.
const MIN_DEVIATIONS: f64 = 4.0;
/// A multiple is a peak if it has two hits or more, and at least one hit in this many.
const MIN_PEAK_ONE_IN: usize = 20;
/// A single peak at a second or two can be any slow path. From this length on, it is a time-out.
const MIN_SINGLE_PEAK_MS: f64 = 10_000.0;
const MIN_SINGLE_PEAK_HITS: f64 = 5.0;

/// The longest time-out near whose multiples most of the delays lie. The cases must be sorted by their values.
pub fn timeout_ms(fast: &[Case], slow: &[Case]) -> Option<f64> {
    let mut usual_ms = 0.0;
    let mut spread_ms = DEFAULT_SPREAD_MS;
    if !fast.is_empty() {
        usual_ms = percentile(fast, 0.5);
        spread_ms = percentile(fast, 0.95) - percentile(fast, 0.05);
    }
    let delays_ms: Vec<_> = slow.iter().map(|case| case.ms - usual_ms).collect();
    TIMEOUTS
        .into_iter()
        .map(|seconds| seconds * 1000.0)
        .find(|&timeout_ms| explains(timeout_ms, &delays_ms, spread_ms))
}

/// Whether the delays gather at multiples of this time-out. `spread_ms` is how much ordinary waits vary.
fn explains(timeout_ms: f64, delays_ms: &[f64], spread_ms: f64) -> bool {
    let tolerance_ms = spread_ms.clamp(MIN_TOLERANCE * timeout_ms, MAX_TOLERANCE * timeout_ms);
    let mut tries = 0.0;
    let mut multiples = Vec::new();
    for &delay_ms in delays_ms {
        if delay_ms > MAX_IGNORED_DELAY * timeout_ms {
            tries += 1.0;
            let multiple = (delay_ms / timeout_ms).round();
            if multiple >= 1.0 && (delay_ms - multiple * timeout_ms).abs() <= tolerance_ms {
                multiples.push(multiple);
            }
        }
    }

    let hits = multiples.len() as f64;
    let hits_by_chance = tries * (2.0 * tolerance_ms / timeout_ms);
    let has_enough_hits = hits >= MIN_HIT_SHARE * tries
        && hits * MIN_HITS_ONE_IN >= delays_ms.len() as f64
        && hits - hits_by_chance > MIN_DEVIATIONS * hits_by_chance.sqrt();
    let peak_count = multiples
        .chunk_by(|a, b| a == b)
        .filter(|same| same.len() >= 2 && same.len() * MIN_PEAK_ONE_IN >= multiples.len())
        .count();
    let is_one_peak_enough = timeout_ms >= MIN_SINGLE_PEAK_MS
        && multiples.first() == Some(&1.0)
        && hits >= MIN_SINGLE_PEAK_HITS;
    has_enough_hits && (peak_count >= 2 || is_one_peak_enough)
}
