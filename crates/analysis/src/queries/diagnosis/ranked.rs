//! Requests in the order of their values.

use crate::model::cells::Cells;
use crate::model::metric::Metric;
use crate::stats::sorting::Sorting;
use crate::table::block::RowRef;

/// A smaller share of slow requests is healthy.
pub const HEALTHY_SHARE: f64 = 0.01;

/// With fewer requests, or fewer slow ones, nothing is blamed.
pub const MIN_N: usize = 20;
pub const MIN_SLOW: usize = 3;

/// A request with its value of the metric.
pub type Ranked<'a> = (f64, RowRef<'a>);

/// Those that have a value, with it, from the lowest up.
pub fn rank<'a>(metric: Metric, rows: &[RowRef<'a>]) -> Vec<Ranked<'a>> {
    let mut ranked: Vec<_> = rows
        .iter()
        .filter_map(|row| Some((metric.of(row)?, row.serial(), *row)))
        .collect();
    ranked.order_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    ranked
        .into_iter()
        .map(|(value, _, row)| (value, row))
        .collect()
}

pub fn weight(ranked: &[Ranked]) -> f64 {
    ranked.iter().map(|(_, row)| row.weight()).sum()
}

/// At most `most` of them, evenly spread over the ranks.
pub fn thinned<'a>(ranked: &[Ranked<'a>], most: usize) -> Vec<Ranked<'a>> {
    ranked
        .iter()
        .copied()
        .step_by(ranked.len().div_ceil(most).max(1))
        .collect()
}

/// The value at this share of the ranks, without weights. The list must not be empty.
pub fn at(ranked: &[Ranked], share: f64) -> f64 {
    ranked[((ranked.len() - 1) as f64 * share).round() as usize].0
}
