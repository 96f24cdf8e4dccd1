//! A metric over time.

use serde::{Deserialize, Serialize};

use crate::model::column::Column;
use crate::model::error::QueryError;
use crate::model::filter::Filter;
use crate::model::group_key::GroupKey;
use crate::queries::scope::Scope;
use crate::queries::summary::{Subgroup, Summary};
use crate::stats::figures::Figures;
use crate::table::ranking::{Order, Ranking};
use crate::table::source::Table;

const MIN_STEPS: f64 = 6.0;
const MAX_STEPS: f64 = 60.0;

/// With fewer requests in a step, its percentiles are mostly noise.
const REQUESTS_PER_STEP: f64 = 8.0;

const STEP_SECONDS: [u32; 16] = [
    1, 2, 5, 10, 30, 60, 120, 300, 900, 1800, 3600, 10_800, 21_600, 43_200, 86_400, 604_800,
];

/// Equal steps of a round length that cover some requests.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Steps {
    /// In Unix ms.
    pub from_ms: f64,
    pub step_ms: f64,
    pub count: usize,
}

impl Steps {
    /// When the step with this index begins, in Unix ms.
    pub fn start_ms(self, index: usize) -> f64 {
        self.from_ms + index as f64 * self.step_ms
    }

    pub(super) fn over(scope: &Scope) -> Result<Self, QueryError> {
        let first_ms = first_time(scope.table, &scope.filters)?.unwrap_or(0.0);
        let last_ms = last_time(scope.table, &scope.filters)?.unwrap_or(0.0);
        let wanted = (scope.row_count as f64 / REQUESTS_PER_STEP).clamp(MIN_STEPS, MAX_STEPS);
        let least_ms = (last_ms - first_ms) / wanted;
        let mut lengths = STEP_SECONDS.into_iter().map(|it| f64::from(it) * 1000.0);
        let step_ms = lengths
            .find(|&ms| ms >= least_ms)
            .unwrap_or(least_ms.ceil());
        let from_ms = (first_ms / step_ms).floor() * step_ms;
        Ok(Self {
            from_ms,
            step_ms,
            count: ((last_ms - from_ms) / step_ms) as usize + 1,
        })
    }

    pub(super) fn key(self) -> GroupKey {
        GroupKey::Step {
            from_ms: self.from_ms,
            step_ms: self.step_ms,
        }
    }

    /// The figures of each step, from the answer to a question by [`Self::key`].
    pub(super) fn series(self, subgroups: &[Subgroup]) -> Vec<Figures> {
        let figures = |step| {
            let within = subgroups
                .iter()
                .filter(|subgroup| subgroup.key[0].index() == Some(step));
            Summary::of(within).figures()
        };
        (0..self.count as i64).map(figures).collect()
    }
}

/// The first start among the rows that pass the filters. `None` if none of them has a time.
pub fn first_time(table: &dyn Table, filters: &[Filter]) -> Result<Option<f64>, QueryError> {
    extreme_time(table, filters, Order::Ascending)
}

/// The last start among the rows that pass the filters. `None` if none of them has a time.
pub fn last_time(table: &dyn Table, filters: &[Filter]) -> Result<Option<f64>, QueryError> {
    extreme_time(table, filters, Order::Descending)
}

fn extreme_time(
    table: &dyn Table,
    filters: &[Filter],
    order: Order,
) -> Result<Option<f64>, QueryError> {
    let ranking = Ranking {
        by: Column::TIME,
        order,
        per: Vec::new(),
        count: 1,
    };
    let timed = [filters, &[Filter::has_number(Column::TIME)]].concat();
    Ok(table.rank(&timed, &ranking)?.first().map(|row| row.number))
}
