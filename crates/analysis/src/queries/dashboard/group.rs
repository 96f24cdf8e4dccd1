//! The groups of the page Explore.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use crate::model::dimension::Dimension;
use crate::model::error::QueryError;
use crate::queries::scope::Scope;
use crate::queries::summary::{Subgroup, Summary};
use crate::queries::visits::GroupedVisits;
use crate::stats::figures::Figures;
use crate::stats::sorting::Sorting;
use crate::table::aggregate::{MAX_GROUPS, too_many_groups};

const MAX_LISTED: usize = 50;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Group {
    /// One value for each label of the query.
    pub key: Vec<Option<String>>,
    pub figures: Figures,
    /// The ids of the answers nearest to p50 and p95, or p5 for a rate, if they can be replayed.
    pub replays: [Option<String>; 2],
    /// One for each step of time. Empty for a group that is not drawn.
    pub series: Vec<Figures>,
    /// The group's share in each bin. Empty for a group that is not drawn.
    pub shares: Vec<f64>,
}

impl Group {
    /// A group that is listed, and not drawn.
    pub(super) fn listed(key: Vec<Option<String>>, figures: Figures) -> Self {
        Self {
            key,
            figures,
            replays: [None, None],
            series: Vec::new(),
            shares: Vec::new(),
        }
    }
}

/// The subgroups of all groups. There are none if the query does not group.
pub fn subgroups_by(scope: &Scope, by: &[Dimension]) -> Result<Vec<Subgroup>, QueryError> {
    if by.is_empty() {
        return Ok(Vec::new());
    }
    let keys: Vec<_> = by.iter().map(Dimension::key).collect();
    let [subgroups] = scope.ask([scope.question(keys)])?;
    if subgroups.chunk_by(|a, b| a.key == b.key).count() > MAX_GROUPS {
        return Err(too_many_groups());
    }
    Ok(subgroups)
}

/// The largest groups, from the largest on. Also returns how many more there are.
pub fn largest(
    by: &[Dimension],
    subgroups: &[Subgroup],
    visits: &GroupedVisits,
) -> (Vec<Group>, usize) {
    let mut groups: Vec<_> = subgroups.chunk_by(|a, b| a.key == b.key).collect();
    groups.order_by_key(|subgroups| {
        Reverse(
            subgroups
                .iter()
                .map(|subgroup| subgroup.count.n)
                .sum::<usize>(),
        )
    });
    let group = |subgroups: &&[Subgroup]| {
        let key = &subgroups[0].key;
        let labels = by.iter().zip(key).map(|(label, value)| label.label(value));
        let figures = Summary::of(*subgroups).figures_with(visits.of(key));
        Group::listed(labels.collect(), figures)
    };
    let largest = groups.iter().take(MAX_LISTED).map(group).collect();
    (largest, groups.len().saturating_sub(MAX_LISTED))
}
