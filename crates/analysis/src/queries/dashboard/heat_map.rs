//! How many requests had each value at each time. It shows crowds that percentiles hide.

use serde::{Deserialize, Serialize};

use super::timeline::Steps;
use crate::model::column::Column;
use crate::model::error::QueryError;
use crate::model::filter::Filter;
use crate::model::group_key::GroupKey;
use crate::queries::scope::Scope;
use crate::stats::figures::Figures;
use crate::stats::sample::rounded;
use crate::table::aggregate::Aggregation;

/// Each row of the map begins at one of these times a power of ten. The finer list is for a narrow range.
const FINE_DIGITS: &[f64] = &[1.0, 1.2, 1.5, 2.0, 2.5, 3.0, 4.0, 5.0, 6.0, 8.0];
const COARSE_DIGITS: &[f64] = &[1.0, 1.5, 2.0, 3.0, 5.0, 7.0];
const MAX_FINE_RANGE: f64 = 250.0;

/// What lies further than this factor above the median shares the highest row.
const MAX_FACTOR_ABOVE: f64 = 1_000.0;
/// What lies further than this factor below the median shares the lowest row.
const MAX_FACTOR_BELOW: f64 = 30.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HeatMap {
    /// Where one row ends and the next begins. The first row has all lower values, and the last all higher ones.
    pub edges: Vec<f64>,
    /// For each step of time, the weighted count in each row.
    pub counts: Vec<Vec<f64>>,
}

impl HeatMap {
    /// `figures` are those of the whole scope.
    pub(super) fn of(scope: &Scope, steps: Steps, figures: &Figures) -> Result<Self, QueryError> {
        let edges = edges(figures);
        let mut counts = vec![vec![0.0; edges.len() + 1]; steps.count];
        for (column, filters) in placed_rows(scope) {
            let keys = vec![steps.key(), GroupKey::Band(column, edges.clone())];
            let by_cell = [Aggregation::counting(keys)];
            for (key, rows) in scope.table.aggregate(&filters, &by_cell)?.remove(0).0 {
                // A record that came after the steps were chosen may lie outside of them.
                let step = key[0].index().and_then(|it| counts.get_mut(it as usize));
                if let Some((step, row)) = step.zip(key[1].index()) {
                    step[row as usize] += rounded(rows.others.weight);
                }
            }
        }
        Ok(Self { edges, counts })
    }
}

/// The rows that have a place on the map, with the column that gives it. Someone who gave up is placed by how long they had waited.
pub fn placed_rows(scope: &Scope) -> Vec<(Column, Vec<Filter>)> {
    let counted = scope.narrowed(scope.metric.counted());
    let mut all = vec![(scope.metric.column(), counted.filters)];
    if let Some((column, filters)) = scope.metric.censored() {
        all.push((column, scope.narrowed(filters).filters));
    }
    all
}

fn edges(figures: &Figures) -> Vec<f64> {
    let Some(high) = figures.max.filter(|&max| max > 0.0) else {
        return Vec::new();
    };
    let middle = figures
        .p50
        .filter(|&it| it > 0.0)
        .unwrap_or(high / MAX_FACTOR_BELOW);
    let low = (figures.p5.unwrap_or(0.0) / 2.0).max(middle / MAX_FACTOR_BELOW);
    let high = high.min(middle * MAX_FACTOR_ABOVE);
    let digits = if high / low <= MAX_FINE_RANGE {
        FINE_DIGITS
    } else {
        COARSE_DIGITS
    };
    let mut edges = Vec::new();
    for power in -3..12 {
        let round_values = digits.iter().map(|it| rounded(it * 10_f64.powi(power)));
        edges.extend(round_values.filter(|&value| value > low && value <= high));
    }
    edges
}
