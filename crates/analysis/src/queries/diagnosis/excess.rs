//! The segment in which slow requests lose their time.

use firstink_core::Field;

use super::cases::{Case, thinned, weight};
use super::waits::{Waits, at};
use crate::model::metric::Metric;
use crate::model::waterfall::segments::{Segment, Segments, dominant};

/// Waterfalls of more requests would not change the means.
const ENOUGH: usize = 5_000;

/// This share of the waits, and at least one, counts as no longer than the next. So no outlier decides a mean.
const TRIMMED_SHARE: f64 = 0.1;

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
pub fn of(metric: Metric, waits: &Waits) -> Option<Excess> {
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
    let are_healthy =
        fast.len() >= 10 && (weight(fast) >= weight(slow) || at(fast, 0.5) < 0.6 * at(slow, 0.5));
    let usual = if are_healthy {
        means(fast, outside)
    } else {
        Vec::new()
    };
    let slow_means = means(slow, outside);
    let usual_ms = |name: &str| {
        usual
            .iter()
            .find(|segment| segment.name == name)
            .map_or(0.0, |segment| segment.ms)
    };
    let mut excesses = slow_means.clone();
    excesses
        .iter_mut()
        .for_each(|segment| segment.ms = (segment.ms - usual_ms(&segment.name)).max(0.0));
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
    let some = thinned(cases, ENOUGH);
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
    let total_weight = weight(&some);
    for segment in &mut sums.0 {
        segment.ms /= total_weight;
    }
    sums.0
}
