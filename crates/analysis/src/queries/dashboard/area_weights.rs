//! The weights of the requests inside and outside an area of the heat map.
//!
//! A table counts labels without their weights. So the few values that stand out by their counts are
//! weighed in a second step.

use crate::model::column::Column;
use crate::model::error::QueryError;
use crate::model::filter::Filter;
use crate::model::group_key::GroupKey;
use crate::queries::scope::Scope;
use crate::stats::weights::WeightCap;
use crate::table::aggregate::{Aggregate, Aggregation};

/// The shares of the requests that have some value, inside the area and outside it.
#[derive(Clone, Copy)]
pub struct Shares {
    pub inside: f64,
    pub outside: f64,
}

pub struct AreaWeights<'a> {
    scope: &'a Scope<'a>,
    /// A row is inside the area if it passes one of these lists of filters. No row passes two.
    inside_filters: &'a [Vec<Filter>],
    /// As in a diagnosis, one cap holds for the whole scope.
    cap: WeightCap,
    inside_weight: f64,
    outside_weight: f64,
}

impl<'a> AreaWeights<'a> {
    /// Returns `None` if no request was sampled, so that the counts are the weights.
    pub fn of(
        scope: &'a Scope<'a>,
        inside_filters: &'a [Vec<Filter>],
    ) -> Result<Option<Self>, QueryError> {
        let by_class = [Aggregation::counting(vec![GroupKey::WEIGHT_CLASS])];
        let all = scope.table.aggregate(&scope.filters, &by_class)?.remove(0);
        let counts = || all.0.values().map(|rows| rows.others);
        if counts().all(|count| count.weight == count.n as f64) {
            return Ok(None);
        }
        let cap = WeightCap::of(counts());
        let mut inside_weight = 0.0;
        for filters in inside_filters {
            let inside = scope.table.aggregate(filters, &by_class)?.remove(0);
            inside_weight += total_weight(&inside, cap);
        }
        Ok(Some(Self {
            scope,
            inside_filters,
            cap,
            inside_weight,
            outside_weight: total_weight(&all, cap) - inside_weight,
        }))
    }

    /// The weighted shares of each of these values of a column, in the same order.
    pub fn shares(&self, column: &Column, values: &[String]) -> Result<Vec<Shares>, QueryError> {
        let all = self.weigh(&self.scope.filters, column, values)?;
        let mut inside = vec![0.0; values.len()];
        for filters in self.inside_filters {
            for (sum, weight) in inside.iter_mut().zip(self.weigh(filters, column, values)?) {
                *sum += weight;
            }
        }
        let shares = inside.into_iter().zip(all).map(|(inside, all)| Shares {
            inside: inside / self.inside_weight,
            outside: (all - inside).max(0.0) / self.outside_weight,
        });
        Ok(shares.collect())
    }

    /// The weight of each value among the rows that pass the filters.
    fn weigh(
        &self,
        filters: &[Filter],
        column: &Column,
        values: &[String],
    ) -> Result<Vec<f64>, QueryError> {
        let mut filters = filters.to_vec();
        filters.push(Filter::OneOf(column.clone(), values.to_vec()));
        let keys = vec![GroupKey::Label(column.clone()), GroupKey::WEIGHT_CLASS];
        let by_value = [Aggregation::counting(keys)];
        let aggregate = self.scope.table.aggregate(&filters, &by_value)?.remove(0);
        let mut weights = vec![0.0; values.len()];
        for (key, rows) in aggregate.0 {
            let value = key[0].label();
            if let Some(index) = values.iter().position(|it| Some(it.as_str()) == value) {
                weights[index] += self.cap.apply(rows.others).weight;
            }
        }
        Ok(weights)
    }
}

/// The aggregate must be grouped by the class of weight.
fn total_weight(aggregate: &Aggregate, cap: WeightCap) -> f64 {
    let groups = aggregate.0.values();
    groups.map(|rows| cap.apply(rows.others).weight).sum()
}
