//! Finds answers to replay: for each group, those nearest to its p50 and to its slow end.

use std::collections::HashMap;

use firstink_core::Field;

use super::group::Group;
use crate::model::column::{Column, Derived};
use crate::model::dimension::Dimension;
use crate::model::error::QueryError;
use crate::model::filter::Filter;
use crate::queries::scope::Scope;
use crate::stats::figures::Figures;
use crate::stats::sorting::Sorting;

pub const REPLAYABLE: Column = Column::Derived(Derived::Replayable);

/// Fills in the replays of groups by these labels. A group with an empty key is that of all requests.
pub fn fill_in(scope: &Scope, by: &[Dimension], groups: &mut [Group]) -> Result<(), QueryError> {
    let labels = by.iter().map(|label| label.key().column().clone());
    let replayable = scope.narrowed([Filter::is(REPLAYABLE, "true")]);
    let sampled = replayable.sample(labels.chain([Column::SERIAL]).collect())?;
    // Each candidate is a value with the serial of its row.
    let mut candidates: HashMap<_, _> = groups
        .iter()
        .map(|it| (it.key.clone(), Vec::new()))
        .collect();
    for row in sampled.rows() {
        let Some(value) = scope.metric.of(&row) else {
            continue;
        };
        let own_key = by.iter().map(|label| label.of(&row).map(String::from));
        for key in [Vec::new(), own_key.collect()] {
            if let Some(candidates) = candidates.get_mut(&key) {
                candidates.push((value, row.serial()));
            }
        }
    }
    let choose = |group: &Group| {
        let Figures { p5, p50, p95, .. } = group.figures;
        let slow = if scope.metric.is_rate() { p5 } else { p95 };
        [p50, slow].map(|value| nearest(&candidates[&group.key], value?))
    };
    let chosen: Vec<_> = groups.iter().map(choose).collect();

    let mut serials: Vec<_> = chosen.iter().flatten().flatten().copied().collect();
    if serials.is_empty() {
        return Ok(());
    }
    serials.order_by(Ord::cmp);
    let id = Column::Field(Field::Id);
    let filters = scope.narrowed([Filter::Among(serials)]).filters;
    let rows = scope
        .table
        .select(&filters, &[Column::SERIAL, id.clone()])?;
    let id_of = |serial: Option<u64>| {
        let row = rows.rows().find(|row| Some(row.serial()) == serial)?;
        row.str(&id).map(str::to_owned)
    };
    for (group, serials) in groups.iter_mut().zip(chosen) {
        group.replays = serials.map(id_of);
    }
    Ok(())
}

fn nearest(candidates: &[(f64, u64)], wanted: f64) -> Option<u64> {
    let distances = candidates
        .iter()
        .map(|&(value, serial)| ((value - wanted).abs(), serial));
    let nearest = distances.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)))?;
    Some(nearest.1)
}
