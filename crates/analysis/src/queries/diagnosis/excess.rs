//! The segment in which slow requests lose their time.

use firstink_core::Field;

use super::ranked::{Ranked, at, thinned, weight};
use crate::model::cells::Cells;
use crate::model::metric::Metric;
use crate::model::waterfall::segments::{Segments, dominant};

/// Waterfalls of more requests would not change the means.
const ENOUGH: usize = 5_000;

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
pub fn of(metric: Metric, fast: &[Ranked], slow: &[Ranked]) -> Option<Excess> {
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
    let means = |ranked: &[Ranked]| {
        let some = thinned(ranked, ENOUGH);
        let mut means = Segments::default();
        for (_, row) in &some {
            for segment in row.segments() {
                let kind = segment.name.split(':').next().unwrap_or_default();
                if !outside.contains(&kind) {
                    means.add(&segment.name, segment.ms * row.weight());
                }
            }
        }
        let total_weight = weight(&some);
        for segment in &mut means.0 {
            segment.ms /= total_weight;
        }
        means.0
    };
    // When most are slow, the rest are usually just the lucky ones, which have the same fault.
    let are_healthy =
        fast.len() >= 10 && (fast.len() >= slow.len() || at(fast, 0.5) < 0.6 * at(slow, 0.5));
    let (usual, slow_means) = (
        if are_healthy { means(fast) } else { Vec::new() },
        means(slow),
    );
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
