//! A metric over time, and its distribution.

use crate::model::column::Column;
use crate::model::error::QueryError;
use crate::model::filter::Filter;
use crate::model::group_key::GroupKey;
use crate::queries::scope::Scope;
use crate::queries::summary::{Part, Summary};
use crate::stats::figures::Figures;
use crate::stats::sample::Sample;
use crate::table::aggregate::Aggregation;
use crate::table::ranking::{Order, Ranking};

const MAX_STEPS: f64 = 60.0;

/// With fewer requests in a step, its percentiles are mostly noise.
const REQUESTS_PER_STEP: f64 = 8.0;

const STEP_SECONDS: [u32; 15] = [
    1, 2, 5, 10, 30, 60, 120, 300, 900, 1800, 3600, 10_800, 21_600, 86_400, 604_800,
];

const BINS: u32 = 32;

/// Equal steps of a round length that cover some requests.
pub struct Steps {
    pub from_ms: f64,
    pub step_ms: f64,
    count: usize,
}

impl Steps {
    pub fn over(scope: &Scope) -> Result<Self, QueryError> {
        let first_ms = outermost_time(scope, Order::Ascending)?;
        let last_ms = outermost_time(scope, Order::Descending)?;
        let wanted = (scope.row_count as f64 / REQUESTS_PER_STEP).clamp(6.0, MAX_STEPS);
        let least_ms = (last_ms - first_ms) / wanted;
        let mut lengths = STEP_SECONDS.into_iter().map(|it| f64::from(it) * 1000.0);
        let step_ms = lengths.find(|&ms| ms >= least_ms).unwrap_or(least_ms);
        let from_ms = (first_ms / step_ms).floor() * step_ms;
        Ok(Self {
            from_ms,
            step_ms,
            count: ((last_ms - from_ms) / step_ms) as usize + 1,
        })
    }

    pub fn key(&self) -> GroupKey {
        GroupKey::Step {
            from_ms: self.from_ms,
            step_ms: self.step_ms,
        }
    }

    /// Takes the answer to a question by [`Self::key`].
    pub fn series(&self, parts: &[Part]) -> Vec<Figures> {
        let figures = |step| {
            let within = parts
                .iter()
                .filter(|part| part.key[0].index() == Some(step));
            Summary::of(within).figures()
        };
        (0..self.count as i64).map(figures).collect()
    }
}

/// The first or the last start, or 0 if no request has a time.
fn outermost_time(scope: &Scope, order: Order) -> Result<f64, QueryError> {
    let ranking = Ranking {
        by: Column::TIME,
        order,
        per: Vec::new(),
        count: 1,
    };
    let timed = scope.narrowed([Filter::has_number(Column::TIME)]);
    let found = scope.table.rank(&timed.filters, &ranking)?;
    Ok(found.first().map_or(0.0, |row| row.number))
}

/// Waits spread over orders of magnitude, so the bins grow by a factor. Values under 1 share the first.
pub fn bin_edges(values: &Sample) -> Vec<f64> {
    let Some((low, high)) = values.percentile(0.0).zip(values.percentile(1.0)) else {
        return Vec::new();
    };
    let low = (low / 1.1).max(1.0);
    let factor = (high * 1.1 / low).max(2.0);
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
