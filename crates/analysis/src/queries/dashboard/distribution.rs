//! How a metric's values are spread.

use crate::model::error::QueryError;
use crate::model::group_key::GroupKey;
use crate::queries::scope::Scope;
use crate::stats::sample::Sample;
use crate::table::aggregate::Aggregation;

const BINS: u32 = 32;
/// The bins reach beyond the lowest and the highest value by this factor.
const MARGIN: f64 = 1.1;

/// Waits spread over orders of magnitude, so the bins grow by a factor. Values under 1 share the first.
pub fn bin_edges(values: &Sample) -> Vec<f64> {
    let Some((low, high)) = values.percentile(0.0).zip(values.percentile(1.0)) else {
        return Vec::new();
    };
    let low = (low / MARGIN).max(1.0);
    let factor = (high * MARGIN / low).max(2.0);
    (0..=BINS)
        .map(|bin| low * factor.powf(f64::from(bin) / f64::from(BINS)))
        .collect()
}

/// The share of the scope's values in each bin. The rows are counted, so no rounding moves one into another bin.
pub fn shares(scope: &Scope, edges: &[f64]) -> Result<Vec<f64>, QueryError> {
    let [_, inner_edges @ .., _] = edges else {
        return Ok(Vec::new());
    };
    let by_bin = Aggregation::counting(vec![GroupKey::Band(
        scope.metric.column(),
        inner_edges.into(),
    )]);
    let counted = scope.narrowed(scope.metric.counted());
    let bins = scope
        .table
        .aggregate(&counted.filters, &[by_bin])?
        .remove(0)
        .0;
    let total: f64 = bins.values().map(|rows| rows.others.weight).sum();
    let mut shares = vec![0.0; edges.len() - 1];
    for (key, rows) in bins {
        shares[key[0].index().unwrap_or(0) as usize] += rows.others.weight / total;
    }
    Ok(shares)
}
