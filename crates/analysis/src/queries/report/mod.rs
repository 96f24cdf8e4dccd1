//! Percentiles of a metric by any labels, each with its n, its errors and its missing values.

pub mod row;
pub mod secondary_stats;

use std::collections::HashMap;

use row::{Row, arrange};
use secondary_stats::{GroupParts, SecondaryStats, WARMTH_KEYS};

use super::contrast::Contrast;
use super::group::Group;
use super::query::Query;
use super::scope::Scope;
use super::summary::{MetricQuestion, Subgroup, Summary};
use super::visits::Visits;
use crate::model::dimension::Dimension;
use crate::model::error::QueryError;
use crate::model::group_key::{GroupKey, KeyValue};
use crate::model::metric::Metric;
use crate::stats::figures::Figures;
use crate::table::aggregate::{Aggregation, MAX_GROUPS, too_many_groups};
use crate::table::source::Table;

/// One row for each group, sorted by its labels. A view has such rows for each of its metrics in turn.
pub fn report(query: &Query, table: &dyn Table) -> Result<Vec<Row>, QueryError> {
    let Some(lead) = Scope::of(query, table)? else {
        return Ok(Vec::new());
    };
    let contrast = query.contrast.as_ref();
    let mut all = rows(&lead, &query.by, contrast)?;
    for scope in companions(query, &lead)? {
        let more = rows(&scope, &query.by, contrast)?;
        if more.iter().any(|row| row.figures.n > 0) {
            all.extend(more);
        }
    }
    Ok(all)
}

/// Returns a scope for each further metric of the query's view.
pub fn companions<'a>(query: &Query, lead: &Scope<'a>) -> Result<Vec<Scope<'a>>, QueryError> {
    let mut scopes = Vec::new();
    for metric in query.companions().filter(|&metric| metric != lead.metric) {
        if metric.is_of_turns() == lead.metric.is_of_turns() {
            scopes.push(Scope {
                metric,
                ..lead.clone()
            });
        } else {
            scopes.extend(Scope::for_metric(query, Some(metric), lead.table)?);
        }
    }
    Ok(scopes)
}

fn rows(
    scope: &Scope,
    by: &[Dimension],
    contrast: Option<&Contrast>,
) -> Result<Vec<Row>, QueryError> {
    // The label that is compared comes last.
    let compared = contrast.map(|contrast| &contrast.label);
    let others = by.iter().filter(|&label| Some(label) != compared);
    let labels: Vec<_> = others.chain(compared).collect();
    let keys: Vec<_> = labels.iter().map(|label| label.key()).collect();

    let finer_keys = [&keys[..], &WARMTH_KEYS].concat();
    let questions = [
        scope.question(finer_keys.clone()),
        MetricQuestion::new(Metric::HIT_RATE, finer_keys.clone()),
        MetricQuestion::for_mean(Metric::STARVED_SHARE, finer_keys),
    ];
    let (visits, [subgroups, hit_rates, starved_shares]) =
        Visits::with_answers(scope, &keys, questions)?;
    let width = keys.len();
    let same_group = |a: &Subgroup, b: &Subgroup| a.key[..width] == b.key[..width];
    if subgroups.chunk_by(same_group).count() > MAX_GROUPS {
        return Err(too_many_groups());
    }
    let visits = visits.by(&keys);
    let warm_ups = count_warm_ups(scope, keys)?;

    let row = |subgroups: &[Subgroup]| {
        let key = &subgroups[0].key[..width];
        let own = GroupParts {
            metric: subgroups,
            hit_rates: beginning_with(&hit_rates, key),
            starved_shares: beginning_with(&starved_shares, key),
        };
        let figures = Summary::of(subgroups).figures_with(visits.of(key));
        let row = Row {
            beside: SecondaryStats::of(own, warm_ups.get(key).copied().unwrap_or(0)),
            ..plain_row(scope, Group::of(&labels, key), figures)
        };
        (row, visits.of(key))
    };
    let rows = subgroups.chunk_by(same_group).map(row).collect();
    Ok(arrange(rows, contrast))
}

/// The subgroups whose keys begin with `key`. The subgroups must be sorted by their keys.
fn beginning_with<'a>(subgroups: &'a [Subgroup], key: &[KeyValue]) -> &'a [Subgroup] {
    let start = subgroups.partition_point(|subgroup| subgroup.key[..key.len()] < *key);
    let end = subgroups.partition_point(|subgroup| subgroup.key[..key.len()] <= *key);
    &subgroups[start..end]
}

/// A row that has its figures, but no secondary statistics and no comparison.
pub fn plain_row(scope: &Scope, group: Group, figures: Figures) -> Row {
    Row {
        group,
        metric: scope.metric.to_string(),
        point: scope.point.clone(),
        approximate: scope.is_approximate(),
        figures,
        beside: SecondaryStats::default(),
        change: None,
    }
}

pub fn count_warm_ups(
    scope: &Scope,
    keys: Vec<GroupKey>,
) -> Result<HashMap<Vec<KeyValue>, usize>, QueryError> {
    let aggregations = [Aggregation::counting(keys)];
    let mut counts = HashMap::new();
    for filters in &scope.warm_ups {
        for (key, rows) in scope.table.aggregate(filters, &aggregations)?.remove(0).0 {
            *counts.entry(key).or_default() += rows.others.n;
        }
    }
    Ok(counts)
}
