//! Reads the length sweep: the rate of prefill, and the sizes at which the wait jumps.

use firstink_analysis::Figures;
use firstink_core::{Field, Record, tenths};
use serde::Serialize;

use super::cell::Cell;

/// A straight line through the sizes' medians. A jump shifts the line up, but does not change its slope.
#[derive(Serialize)]
#[non_exhaustive]
pub struct Fit {
    /// The endpoint's name.
    pub channel: String,
    /// The model.
    pub model: String,
    /// The rate of prefill, or `None` if the wait does not grow with the prompt.
    pub prefill_tokens_per_s: Option<f64>,
    /// What is left of the wait at no tokens.
    pub fixed_ms: f64,
    /// The jumps, from the smallest size up.
    pub jumps: Vec<Jump>,
}

/// A rise between two sizes that the rate does not explain.
#[derive(Serialize)]
#[non_exhaustive]
pub struct Jump {
    /// The size before the jump.
    pub from_tokens: f64,
    /// The size after the jump.
    pub to_tokens: f64,
    /// The part of the rise that the rate does not explain.
    pub extra_ms: f64,
}

/// The median wait at one size.
#[derive(Clone, Copy)]
struct Point {
    tokens: f64,
    ms: f64,
}

/// The stretch from one size to the next.
struct Interval {
    from: Point,
    to: Point,
}

impl Fit {
    /// Returns `None` unless there are two distinct sizes.
    pub(super) fn of(sizes: &[Cell]) -> Option<Self> {
        let points = distinct_points(sizes);
        let [smallest, .., largest] = points[..] else {
            return None;
        };
        let noise_ms = noise_ms(sizes);
        let intervals: Vec<_> = points
            .array_windows()
            .map(|&[from, to]| Interval { from, to })
            .collect();

        // The jumps split the points into runs, which share one slope.
        let mut jumps = Vec::new();
        let mut runs = Vec::new();
        let mut run = vec![smallest];
        for (index, interval) in intervals.iter().enumerate() {
            if is_jump(&intervals, index, noise_ms) {
                jumps.push(interval);
                runs.push(std::mem::take(&mut run));
            }
            run.push(interval.to);
        }
        runs.push(run);

        let ms_per_token = common_slope(&runs).max(0.0);
        let growth_ms = ms_per_token * (largest.tokens - smallest.tokens);
        let grows = growth_ms > 3.0 * noise_ms + 5.0;
        let first_run = centre(&runs[0]);
        let fixed_ms = if grows {
            first_run.ms - ms_per_token * first_run.tokens
        } else {
            first_run.ms
        };
        let labels = &sizes[0].labels;
        Some(Self {
            channel: labels.channel.clone(),
            model: labels.model.clone(),
            prefill_tokens_per_s: grows.then(|| tenths(1000.0 / ms_per_token)),
            fixed_ms: fixed_ms.round(),
            jumps: jumps
                .iter()
                .map(|interval| interval.to_jump(ms_per_token))
                .collect(),
        })
    }

    pub(super) fn findings(&self) -> Vec<String> {
        let fixed_ms = self.fixed_ms;
        let rate_finding = match self.prefill_tokens_per_s {
            Some(rate) if fixed_ms >= 0.0 => {
                format!("Prefill runs at {rate:.0} tokens/s, after a fixed {fixed_ms} ms.")
            }
            Some(rate) => {
                format!("Prefill runs at {rate:.0} tokens/s, and slows down as the prompt grows.")
            }
            None => format!(
                "The wait of about {fixed_ms} ms does not grow with the prompt, so it is not prefill."
            ),
        };
        let mut findings = vec![rate_finding];
        for jump in &self.jumps {
            findings.push(format!(
                "The wait jumps by {} ms between {} and {} tokens. Look for a chunk, page or batch limit there.",
                jump.extra_ms, jump.from_tokens, jump.to_tokens
            ));
        }
        findings
    }
}

impl Interval {
    fn added_tokens(&self) -> f64 {
        self.to.tokens - self.from.tokens
    }

    fn rise_ms(&self) -> f64 {
        self.to.ms - self.from.ms
    }

    fn slope(&self) -> f64 {
        self.rise_ms() / self.added_tokens()
    }

    fn to_jump(&self, ms_per_token: f64) -> Jump {
        Jump {
            from_tokens: self.from.tokens.round(),
            to_tokens: self.to.tokens.round(),
            extra_ms: (self.rise_ms() - ms_per_token * self.added_tokens()).round(),
        }
    }
}

/// One point for each size, from the smallest up.
fn distinct_points(sizes: &[Cell]) -> Vec<Point> {
    let mut points: Vec<_> = sizes.iter().filter_map(point).collect();
    points.sort_by(|a, b| a.tokens.total_cmp(&b.tokens));
    // Sizes below the smallest conversation all come out alike.
    points.dedup_by(|next, last| next.tokens < last.tokens * 1.02);
    points
}

fn point(cell: &Cell) -> Option<Point> {
    let target_tokens = cell.labels.target_tokens.map(|tokens| tokens as f64);
    Some(Point {
        tokens: cell.median_of(uncached_tokens).or(target_tokens)?,
        ms: cell.median_ms()?,
    })
}

fn uncached_tokens(record: &Record) -> Option<f64> {
    let cached = record.number(Field::CachedTokens).unwrap_or(0.0);
    Some(record.number(Field::InputTokens)? - cached)
}

/// Prefill grows a little faster than the prompt, so an interval is compared only with its neighbours.
fn is_jump(intervals: &[Interval], index: usize, noise_ms: f64) -> bool {
    let previous = intervals[..index].last();
    let next = intervals.get(index + 1);
    let neighbours = previous.into_iter().chain(next);
    let Some(steepest) = neighbours.map(Interval::slope).reduce(f64::max) else {
        return false;
    };
    let interval = &intervals[index];
    let expected_ms = steepest.max(0.0) * interval.added_tokens();
    interval.rise_ms() > 2.0 * expected_ms + 4.0 * noise_ms + 20.0
}

/// How far a call usually lies from the median of its size.
fn noise_ms(sizes: &[Cell]) -> f64 {
    let spread = |cell: &Cell| Some((cell.first_token.p90? - cell.first_token.p5?) / 2.0);
    let spreads: Figures = sizes.iter().filter_map(spread).collect();
    spreads.p50.unwrap_or(0.0)
}

fn centre(points: &[Point]) -> Point {
    let count = points.len() as f64;
    Point {
        tokens: points.iter().map(|point| point.tokens).sum::<f64>() / count,
        ms: points.iter().map(|point| point.ms).sum::<f64>() / count,
    }
}

/// Fits one slope to all runs by least squares. Each run has an intercept of its own.
fn common_slope(runs: &[Vec<Point>]) -> f64 {
    let mut sum_xy = 0.0;
    let mut sum_xx = 0.0;
    for run in runs {
        let centre = centre(run);
        for point in run {
            let x = point.tokens - centre.tokens;
            let y = point.ms - centre.ms;
            sum_xy += x * y;
            sum_xx += x * x;
        }
    }
    sum_xy / sum_xx
}
