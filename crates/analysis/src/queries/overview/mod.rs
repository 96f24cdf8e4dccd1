//! All that the dashboard shows for one query. Every figure covers the query's whole period.

mod breakdown;
mod charts;
mod menus;
mod replays;
mod types;

use std::cmp::Reverse;

use charts::Steps;
use firstink_core::Field;
use menus::Menus;
pub use types::{Compared, Dashboard, Group, Overview};

use super::contrast::Contrast;
use super::diagnosis;
use super::estimate::{Estimates, estimate_beside};
use super::group::Group as Labels;
use super::query::Query;
use super::report::beside::{Beside, GroupParts, WARMTH_KEYS};
use super::report::row::arrange;
use super::report::{companions, count_warm_ups, plain_row};
use super::scope::Scope;
use super::summary::{Part, Question, Summary, weight_cap};
use super::visits::{GroupedVisits, Visits};
use crate::model::column::{Column, Derived};
use crate::model::dimension::Dimension;
use crate::model::error::QueryError;
use crate::model::filter::Filter;
use crate::model::group_key::{GroupKey, KeyValue};
use crate::model::metric::Metric;
use crate::model::time::Calendar;
use crate::stats::figures::Figures;
use crate::stats::sorting::Sorting;
use crate::table::aggregate::{MAX_GROUPS, too_many_groups};
use crate::table::source::Table;

/// The most groups that are listed, and of those the most that are drawn.
const MAX_LISTED: usize = 50;
const MAX_DRAWN: usize = 6;

const MAX_COMPARED: usize = 15;

const CACHE: Column = Column::Derived(Derived::Cache);
const VARIANT: Column = Column::Field(Field::Variant);

/// `None` if no record matches.
pub fn overview(query: &Query, table: &dyn Table) -> Result<Option<Overview>, QueryError> {
    let Some(scope) = &Scope::of(query, table)? else {
        return Ok(None);
    };
    // These come first, so that too many of them are refused at once.
    let grouped = parts_by_group(scope, &query.by)?;
    let steps = Steps::over(scope)?;
    let contrast = query
        .contrast
        .clone()
        .unwrap_or_else(|| usual_contrast(&steps));
    let questions = [
        scope.question([steps.key()]),
        scope.question([contrast.label.key()]),
        scope.question(WARMTH_KEYS),
        Question::new(Metric::HIT_RATE, WARMTH_KEYS),
        Question::for_mean(Metric::STARVED_SHARE, WARMTH_KEYS),
    ];
    let keys: Vec<_> = query.by.iter().map(Dimension::key).collect();
    let compared_keys = [
        contrast.label.key(),
        GroupKey::Label(CACHE),
        GroupKey::Label(VARIANT),
    ];
    let all_keys = [&keys[..], &compared_keys].concat();
    let (visits, [by_step, compared, by_cache, hit_rates, starved_shares]) =
        Visits::with_answers(scope, &all_keys, questions)?;
    let (mut groups, unlisted_groups) = largest_groups(&query.by, &grouped, &visits.by(&keys));
    let all = Summary::of(&by_step);
    let values = all.values.sample();
    let bins = charts::bin_edges(&values);
    // The table weighs the rows of these figures itself.
    let believed = scope.within(all.cap);

    for group in groups.iter_mut().take(MAX_DRAWN) {
        let labels = query.by.iter().zip(&group.key);
        let own = scope.narrowed(
            labels.map(|(label, value)| label.filter(value.as_deref().unwrap_or_default())),
        );
        let [by_step] = own.ask([own.question([steps.key()])])?;
        group.series = steps.series(&by_step);
        group.shares = charts::shares(&own.within(weight_cap(&by_step)), &bins)?;
    }
    groups.push(Group {
        series: steps.series(&by_step),
        shares: charts::shares(&believed, &bins)?,
        ..listed(Vec::new(), all.figures_with(visits.by(&[]).of(&[])))
    });

    replays::fill_in(scope, &query.by, &mut groups)?;
    let menus = Menus::of(scope)?;
    Ok(Some(Overview {
        point: scope.point.clone(),
        metric: scope.metric.to_string(),
        approximate: scope.is_approximate(),
        all: groups.remove(groups.len() - 1),
        beside: Beside::of(
            GroupParts {
                metric: &by_cache,
                hit_rates: &hit_rates,
                starved_shares: &starved_shares,
            },
            count_warm_ups(scope, Vec::new())?.into_values().sum(),
        ),
        companions: companion_figures(query, scope)?,
        contrast: (
            contrast.label.to_string(),
            compare(scope, &contrast, &compared, &visits),
        ),
        estimates: match estimate_beside(query, scope) {
            Ok(estimates) => Ok(shortened(estimates)),
            Err(QueryError::Invalid(cause)) => Err(cause.to_string()),
            Err(error) => return Err(error),
        },
        groups,
        unlisted_groups,
        steps: [steps.from_ms, steps.step_ms],
        bins,
        layers: match &menus.layers {
            Some(names) => breakdown::layers(&believed, names)?,
            None => Vec::new(),
        },
        typical: breakdown::typical(&believed, &values)?,
        slow: breakdown::slow(&believed, &values)?,
        caches: against_first(scope, CACHE, &by_cache, &visits),
        variants: variants(scope, &menus, &visits)?,
        diagnosis: diagnosis::of_scope(query, scope)?,
        labels: menus
            .labels
            .into_iter()
            .map(|(column, values)| (column.to_string(), values))
            .collect(),
    }))
}

/// None if the query does not group.
fn parts_by_group(scope: &Scope, by: &[Dimension]) -> Result<Vec<Part>, QueryError> {
    if by.is_empty() {
        return Ok(Vec::new());
    }
    let keys: Vec<_> = by.iter().map(Dimension::key).collect();
    let [parts] = scope.ask([scope.question(keys)])?;
    if parts.chunk_by(|a, b| a.key == b.key).count() > MAX_GROUPS {
        return Err(too_many_groups());
    }
    Ok(parts)
}

/// The largest first. Also returns how many more there are.
fn largest_groups(by: &[Dimension], parts: &[Part], visits: &GroupedVisits) -> (Vec<Group>, usize) {
    let mut groups: Vec<_> = parts.chunk_by(|a, b| a.key == b.key).collect();
    groups.order_by_key(|parts| Reverse(parts.iter().map(|part| part.count.n).sum::<usize>()));
    let group = |parts: &&[Part]| {
        let key = &parts[0].key;
        let labels = by.iter().zip(key).map(|(label, value)| label.label(value));
        listed(
            labels.collect(),
            Summary::of(*parts).figures_with(visits.of(key)),
        )
    };
    let largest = groups.iter().take(MAX_LISTED).map(group).collect();
    (largest, groups.len().saturating_sub(MAX_LISTED))
}

/// A group that is not drawn.
fn listed(key: Vec<Option<String>>, figures: Figures) -> Group {
    Group {
        key,
        figures,
        replays: [None, None],
        series: Vec::new(),
        shares: Vec::new(),
    }
}

/// The chart's steps are a day or more from about two weeks of data on.
fn usual_contrast(steps: &Steps) -> Contrast {
    if steps.step_ms < Calendar::Day.length_ms() {
        Contrast::trend(Calendar::Day)
    } else {
        Contrast::trend(Calendar::Week)
    }
}

/// The last rows of a comparison. `parts` answer a question whose first key is the contrast's label.
fn compare(scope: &Scope, contrast: &Contrast, parts: &[Part], visits: &Visits) -> Vec<Compared> {
    let visits = visits.by(&[contrast.label.key()]);
    let row = |(key, summary): (&[KeyValue], Summary)| {
        let figures = summary.figures_with(visits.of(key));
        let labels = Labels::of(&[&contrast.label], key);
        (plain_row(scope, labels, figures), visits.of(key))
    };
    let mut rows = arrange(
        Summary::by_first_key(parts).map(row).collect(),
        Some(contrast),
    );
    let last = rows.split_off(rows.len().saturating_sub(MAX_COMPARED));
    last.into_iter()
        .map(|mut row| (row.group.0.remove(0).1, row.figures, row.change))
        .collect()
}

/// Holds each value of a label against its first one.
fn against_first(scope: &Scope, column: Column, parts: &[Part], visits: &Visits) -> Vec<Compared> {
    let first = parts.first().and_then(|part| part.key[0].label());
    let base = (
        Dimension::of_column(column),
        first.unwrap_or_default().into(),
    );
    compare(scope, &Contrast::against(base), parts, visits)
}

/// Of the further metrics of the query's view that some request has.
fn companion_figures(query: &Query, lead: &Scope) -> Result<Vec<(String, Figures)>, QueryError> {
    let mut all = Vec::new();
    for scope in companions(query, lead)? {
        let [parts] = scope.ask([scope.question([])])?;
        all.push((scope.metric.to_string(), Summary::of(&parts).figures()));
    }
    all.retain(|(_, figures)| figures.n > 0);
    Ok(all)
}

/// Of the most common variants.
fn variants(scope: &Scope, menus: &Menus, visits: &Visits) -> Result<Vec<Compared>, QueryError> {
    let names = menus.values_of(&VARIANT).iter().take(MAX_DRAWN);
    let names: Vec<_> = names.cloned().collect();
    if names.is_empty() {
        return Ok(Vec::new());
    }
    let common = scope.narrowed([Filter::OneOf(VARIANT, names)]);
    let [parts] = common.ask([common.question([GroupKey::Label(VARIANT)])])?;
    Ok(against_first(scope, VARIANT, &parts, visits))
}

/// Leaves out the rarest kinds of request.
fn shortened(mut all: Estimates) -> Estimates {
    let mut counts: Vec<_> = all.estimates.iter().map(|estimate| estimate.n).collect();
    counts.order_by_key(|&count| Reverse(count));
    all.estimates
        .retain(|estimate| counts.get(MAX_LISTED).is_none_or(|&rare| estimate.n > rare));
    all
}
