//! The labels under a chart over time.

use firstink_analysis::dashboard::Steps;
use leptos::prelude::*;

use crate::parts::block;
use crate::time::{DAY_MS, MINUTE_MS, clock, day, exact_clock};

/// A wide chart has at most this many labels. A narrow one hides those that are marked as minor.
const MAX_TICKS: f64 = 8.0;

/// A label further right would reach past the edge of a wide chart.
const LAST_PERCENT: f64 = 93.0;

/// A label further right would reach past the edge of a narrow chart.
const LAST_NARROW_PERCENT: f64 = 78.0;

const TICK_SECONDS: [u32; 20] = [
    1, 2, 5, 10, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200, 86_400,
    172_800, 604_800, 1_209_600,
];

/// How many percent from the chart's left a time is.
pub fn percent_of(steps: Steps, ms: f64) -> f64 {
    100.0 * (ms - steps.from_ms) / (steps.step_ms * steps.count as f64)
}

pub fn time_axis(steps: Steps) -> AnyView {
    let least_ms = steps.step_ms * steps.count as f64 / MAX_TICKS;
    let mut lengths = TICK_SECONDS.into_iter().map(|it| f64::from(it) * 1000.0);
    let whole_days_ms = (least_ms / DAY_MS).ceil() * DAY_MS;
    let interval_ms = lengths.find(|&ms| ms >= least_ms).unwrap_or(whole_days_ms);
    let mut ticks = Vec::new();
    let mut ms = (steps.from_ms / interval_ms).ceil() * interval_ms;
    while percent_of(steps, ms) < LAST_PERCENT {
        let label = if ms % DAY_MS == 0.0 {
            day(ms)
        } else if interval_ms < MINUTE_MS {
            exact_clock(ms)
        } else {
            clock(ms)
        };
        let percent = percent_of(steps, ms);
        let is_minor = ticks.len() % 2 == 1 || percent > LAST_NARROW_PERCENT;
        let tick =
            view! { <span class:minor=is_minor style=format!("left:{percent:.1}%")>{label}</span> };
        ticks.push(tick.into_any());
        ms += interval_ms;
    }
    block("axis", ticks)
}
