//! What the distribution of an unhealthy metric looks like. A new shape is a detector and a few
//! lines in [`of`].

use serde::{Deserialize, Serialize};

use super::concentration::Concentration;
use super::waits::{SortedWaits, percentile};
use super::{multimodal, periodic, timeouts};
use crate::model::time::format_duration;

/// The tail is long if p99 is this many times the median.
const LONG_TAIL_RATIO: f64 = 2.0;
/// This ratio applies instead if the median itself is over the budget.
const LONG_TAIL_RATIO_IF_SHIFTED: f64 = 4.0;
/// At most this many values are searched for separate peaks.
const MAX_VALUES_FOR_PEAKS: usize = 20_000;

/// A shape of the distribution. Several can hold at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Shape {
    /// The median itself is slow.
    Shifted,
    /// A few are far slower than the median.
    LongTail,
    /// The distribution has separate peaks.
    Multimodal,
    /// Slow requests come at regular times.
    Periodic,
    /// Slow requests are late by multiples of one round time.
    TimeoutMultiples,
}

/// The shapes that the waits have, each with a sentence of evidence.
pub fn of(waits: &SortedWaits, budget_ms: f64, labels: &[Concentration]) -> Vec<(Shape, String)> {
    let median = percentile(&waits.all, 0.5);
    let tail = percentile(&waits.all, 0.99);
    let is_shifted = median > budget_ms;
    let long_tail_ratio = if is_shifted {
        LONG_TAIL_RATIO_IF_SHIFTED
    } else {
        LONG_TAIL_RATIO
    };

    let mut found = Vec::new();
    if is_shifted {
        let evidence = "The median itself is over the budget.".to_owned();
        found.push((Shape::Shifted, evidence));
    }
    if tail >= median * long_tail_ratio {
        let has_give_ups = waits
            .slow()
            .iter()
            .any(|it| it.observation.ending.was_left_waiting());
        let bound = if has_give_ups { "at least " } else { "" };
        let ratio = tail / median.max(1.0);
        let evidence = format!("The tail is long: p99 is {bound}{ratio:.1} times the median.");
        found.push((Shape::LongTail, evidence));
    }
    if let Some(peaks) = multimodal::two_peaks(&waits.unweighted(MAX_VALUES_FOR_PEAKS)) {
        let [low, high] = peaks.map(format_duration);
        let evidence = format!("There are two crowds, around {low} and {high}.");
        found.push((Shape::Multimodal, evidence));
    }
    if let Some(period_ms) = periodic::period_ms(&waits.all, labels) {
        let evidence = format!("Slow requests recur every {}.", format_duration(period_ms));
        found.push((Shape::Periodic, evidence));
    }
    if let Some(timeout_ms) = timeouts::timeout_ms(waits.fast(), waits.slow()) {
        let timeout = format_duration(timeout_ms);
        let evidence = format!("Slow requests are late by multiples of {timeout}.");
        found.push((Shape::TimeoutMultiples, evidence));
    }
    found
}
