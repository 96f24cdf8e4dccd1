//! A metric over time.

use crate::report::group;
use crate::request::View;
use crate::{Figures, Metric};

const MAX_STEPS: f64 = 60.0;

/// With fewer requests in a step, its percentiles are mostly noise.
const REQUESTS_PER_STEP: f64 = 8.0;

const STEP_SECONDS: [u32; 15] = [
    1, 2, 5, 10, 30, 60, 120, 300, 900, 1800, 3600, 10_800, 21_600, 86_400, 604_800,
];

/// Equal steps of a round length that cover some requests.
pub struct Steps {
    pub from_ms: f64,
    pub step_ms: f64,
    count: usize,
}

impl Steps {
    pub fn over(views: &[View]) -> Self {
        let times = || views.iter().filter_map(|view| view.request.start_ms());
        let (first_ms, last_ms) = times()
            .reduce(f64::min)
            .zip(times().reduce(f64::max))
            .unwrap_or_default();
        let least_ms =
            (last_ms - first_ms) / (views.len() as f64 / REQUESTS_PER_STEP).clamp(6.0, MAX_STEPS);
        let mut lengths = STEP_SECONDS
            .into_iter()
            .map(|seconds| f64::from(seconds) * 1000.0);
        let step_ms = lengths.find(|&ms| ms >= least_ms).unwrap_or(least_ms);
        let from_ms = (first_ms / step_ms).floor() * step_ms;
        Self {
            from_ms,
            step_ms,
            count: ((last_ms - from_ms) / step_ms) as usize + 1,
        }
    }

    pub fn series(&self, metric: Metric, views: &[View]) -> Vec<Figures> {
        let steps = group(views, |view| {
            Some(((view.request.start_ms()? - self.from_ms) / self.step_ms) as usize)
        });
        (0..self.count)
            .map(|step| {
                steps
                    .get(&Some(step))
                    .map(|views| Figures::of(metric, views))
                    .unwrap_or_default()
            })
            .collect()
    }
}
