//! Reads the length sweep: the rate of prefill, and the sizes at which the wait jumps.

use firstink_analysis::Figures;
use firstink_core::{Field, Record};
use serde::Serialize;

use super::Cell;

/// A straight line through the sizes' medians. A jump lifts it, and does not tilt it.
#[derive(Serialize)]
#[non_exhaustive]
pub struct Fit {
    /// The endpoint.
    pub channel: String,
    /// The model.
    pub model: String,
    /// `None` if the wait does not grow with the prompt.
    pub prefill_tokens_per_s: Option<f64>,
    /// What is left of the wait at no tokens.
    pub fixed_ms: f64,
    /// From the smallest size up.
    pub jumps: Vec<Jump>,
}

/// A rise between two sizes that the rate does not explain.
#[derive(Serialize)]
#[non_exhaustive]
pub struct Jump {
    /// The size before it.
    pub from_tokens: f64,
    /// The size after it.
    pub to_tokens: f64,
    /// Beyond the rate.
    pub extra_ms: f64,
}

#[derive(Clone, Copy)]
struct Point {
    tokens: f64,
    ms: f64,
}

impl Fit {
    pub(super) fn of(sizes: &[Cell]) -> Option<Self> {
        let mut points: Vec<_> = sizes.iter().filter_map(point).collect();
        points.sort_by(|a, b| a.tokens.total_cmp(&b.tokens));
        // Sizes below the smallest conversation all come out alike.
        points.dedup_by(|next, last| next.tokens < last.tokens * 1.02);
        let (first, last, noise) = (*points.first()?, *points.get(1..)?.last()?, noise(sizes));
        let slopes: Vec<_> = points
            .windows(2)
            .map(|it| (it[1].ms - it[0].ms) / (it[1].tokens - it[0].tokens))
            .collect();
        // Prefill grows a little faster than the prompt, so a step is held against its neighbours only.
        let is_jump = |index: usize| {
            let neighbours = [index.wrapping_sub(1), index + 1]
                .into_iter()
                .filter_map(|index| slopes.get(index));
            let (a, b, usual) = (
                points[index],
                points[index + 1],
                neighbours.copied().reduce(f64::max),
            );
            usual.is_some_and(|usual| {
                b.ms - a.ms > 2.0 * usual.max(0.0) * (b.tokens - a.tokens) + 4.0 * noise + 20.0
            })
        };
        let jumps: Vec<_> = (0..slopes.len()).filter(|&index| is_jump(index)).collect();
        let runs: Vec<_> = points
            .chunk_by(|a, _| jumps.iter().all(|&index| points[index].tokens != a.tokens))
            .collect();
        let slope = common_slope(&runs).max(0.0);
        let grows = slope * (last.tokens - first.tokens) > 3.0 * noise + 5.0;
        let jump = |index: usize| {
            let (a, b) = (points[index], points[index + 1]);
            let extra_ms = (b.ms - a.ms - slope * (b.tokens - a.tokens)).round();
            Jump {
                from_tokens: a.tokens.round(),
                to_tokens: b.tokens.round(),
                extra_ms,
            }
        };
        let (labels, start) = (&sizes[0].labels, centre(runs[0]));
        Some(Self {
            channel: labels.channel.clone(),
            model: labels.model.clone(),
            prefill_tokens_per_s: grows.then(|| (1e4 / slope).round() / 10.0),
            fixed_ms: (start.ms - if grows { slope * start.tokens } else { 0.0 }).round(),
            jumps: jumps.into_iter().map(jump).collect(),
        })
    }

    pub(super) fn findings(&self) -> Vec<String> {
        let rate = match self.prefill_tokens_per_s {
            Some(rate) if self.fixed_ms >= 0.0 => {
                format!(
                    "Prefill runs at {rate:.0} tokens/s, after a fixed {} ms.",
                    self.fixed_ms
                )
            }
            Some(rate) => {
                format!("Prefill runs at {rate:.0} tokens/s, and slows down as the prompt grows.")
            }
            None => {
                format!(
                    "The wait of about {} ms does not grow with the prompt, so it is not prefill.",
                    self.fixed_ms
                )
            }
        };
        let jump = |Jump {
                        from_tokens,
                        to_tokens,
                        extra_ms,
                    }: &Jump| {
            format!(
                "The wait jumps by {extra_ms} ms between {from_tokens} and {to_tokens} tokens. Look for a chunk, page or batch limit there."
            )
        };
        [rate]
            .into_iter()
            .chain(self.jumps.iter().map(jump))
            .collect()
    }
}

fn point(cell: &Cell) -> Option<Point> {
    let computed = |it: &Record| {
        Some(it.number(Field::InputTokens)? - it.number(Field::CachedTokens).unwrap_or(0.0))
    };
    let tokens = cell.answers().filter_map(computed).collect::<Figures>().p50;
    Some(Point {
        tokens: tokens.or(cell.labels.target_tokens.map(|it| it as f64))?,
        ms: cell.first_token.p50?,
    })
}

/// How far a call usually lies from the median of its size.
fn noise(sizes: &[Cell]) -> f64 {
    let spread = |cell: &Cell| Some((cell.first_token.p90? - cell.first_token.p5?) / 2.0);
    sizes
        .iter()
        .filter_map(spread)
        .collect::<Figures>()
        .p50
        .unwrap_or(0.0)
}

fn centre(points: &[Point]) -> Point {
    let mean = |part: fn(&Point) -> f64| points.iter().map(part).sum::<f64>() / points.len() as f64;
    Point {
        tokens: mean(|it| it.tokens),
        ms: mean(|it| it.ms),
    }
}

/// Least squares, with a level of its own for each run.
fn common_slope(runs: &[&[Point]]) -> f64 {
    let centred = runs.iter().flat_map(|run| {
        run.iter()
            .map(|it| (it.tokens - centre(run).tokens, it.ms - centre(run).ms))
    });
    let (along, across) = centred.fold((0.0, 0.0), |(along, across), (x, y)| {
        (along + x * y, across + x * x)
    });
    along / across
}
