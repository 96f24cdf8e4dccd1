//! The segment in which slow requests lose their time.

use firstink_core::Field;

use super::cases::{Case, subsample, total_weight};
use super::waits::{SortedWaits, percentile};
use crate::model::metric::Metric;
use crate::model::waterfall::segments::{Segment, Segments, dominant};

/// The waterfalls of more requests than this would not change the means.
const MAX_SAMPLE_SIZE: usize = 5_000;

/// This share of the longest waits, and at least one, is cut down to the next longest, so that no
/// outlier decides a mean.
const TRIMMED_SHARE: f64 = 0.1;
/// Slow requests are compared with the fast ones only if there are this many of those.
const MIN_FAST: usize = 10;
/// If most requests are slow, the fast ones count as healthy only if their median is under this share of the slow ones'.
const MAX_HEALTHY_RATIO: f64 = 0.6;

pub struct Excess {
    pub segment: String,
    /// Its mean among the slow requests.
    pub slow_ms: f64,
    /// Its mean among the others, if they can serve for comparison.
    pub usual_ms: Option<f64>,
    /// Its part of all excess.
    pub share: f64,
}

/// `None` for a metric that is no wait.
pub fn of(metric: Metric, waits: &SortedWaits) -> Option<Excess> {
    let outside: &[&str] = match metric.field()? {
        Field::WaitMs => &[],
        Field::FirstPaintMs => &["lead"],
        Field::FirstContentMs => &["lead", "render"],
        Field::FirstTokenMs => &["lead", "render", "reasoning"],
        Field::ServerFirstTokenMs => &[
            "lead",
            "render",
            "reasoning",
            "network",
            "transit",
            "hop",
            "backend",
            "tool",
            "retry",
        ],
        _ => return None,
    };
    let fast = waits.fast();
    let slow = waits.slow();
    // When most are slow, the rest are usually just the lucky ones, which have the same fault.
    let are_healthy = fast.len() >= MIN_FAST
        && (total_weight(fast) >= total_weight(slow)
            || percentile(fast, 0.5) < MAX_HEALTHY_RATIO * percentile(slow, 0.5));
    let usual = if are_healthy {
        means(fast, outside)
    } else {
        Vec::new()
    };

    let usual_ms = |name: &str| {
        usual
            .iter()
            .find(|segment| segment.name == name)
            .map_or(0.0, |segment| segment.ms)
    };
    let mut excesses = means(slow, outside);
    for segment in &mut excesses {
        segment.ms = (segment.ms - usual_ms(&segment.name)).max(0.0);
    }
    let largest = dominant(&excesses)?;
    Some(Excess {
        segment: largest.name.clone(),
        slow_ms: largest.ms + usual_ms(&largest.name),
        usual_ms: are_healthy.then(|| usual_ms(&largest.name)),
        share: largest.ms / excesses.iter().map(|segment| segment.ms).sum::<f64>(),
    })
}

/// The mean of each segment that is not of a kind `outside`. The cases must be in the order of their values.
fn means(cases: &[Case], outside: &[&str]) -> Vec<Segment> {
    let some = subsample(cases, MAX_SAMPLE_SIZE);
    let trimmed = ((some.len() as f64 * TRIMMED_SHARE) as usize).max(1);
    let longest_ms = some
        .iter()
        .nth_back(trimmed)
        .map_or(f64::INFINITY, |it| it.ms);
    let mut sums = Segments::default();
    for case in &some {
        let mut own = Segments(case.row.segments());
        own.0.retain(|segment| {
            let kind = segment.name.split(':').next().unwrap_or_default();
            !outside.contains(&kind)
        });
        own.shrink_to(longest_ms);
        for segment in &own.0 {
            sums.add(&segment.name, segment.ms * case.weight);
        }
    }
    let weight = total_weight(&some);
    for segment in &mut sums.0 {
        segment.ms /= weight;
    }
    sums.0
}
