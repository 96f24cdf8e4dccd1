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
use super::drawn::Drawn;
use super::estimate::{Estimates, estimate_beside};
use super::query::Query;
use super::report::beside::{Beside, WARMTH_KEYS};
use super::report::row::arrange;
use super::report::{companions, count_warm_ups, plain_row};
use super::scope::Scope;
use super::summary::{Part, Question, Summary};
use crate::model::column::Column;
use crate::model::dimension::Dimension;
use crate::model::error::QueryError;
use crate::model::filter::Filter;
use crate::model::group_key::GroupKey;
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

/// `None` if no record matches.
pub fn overview(query: &Query, table: &dyn Table) -> Result<Option<Overview>, QueryError> {
    let Some(scope) = &Scope::of(query, table)? else {
        return Ok(None);
    };
    // These come first, so that too many of them are refused at once.
    let (mut groups, unlisted_groups) = largest_groups(scope, &query.by)?;
    let steps = Steps::over(scope)?;
    let contrast = query
        .contrast
        .clone()
        .unwrap_or_else(|| usual_contrast(&steps));
    let [by_step, compared, by_cache, hit_rates] = scope.ask([
        scope.question([steps.key()]),
        scope.question([contrast.label.key()]),
        scope.question(WARMTH_KEYS),
        Question::new(Metric::HIT_RATE, WARMTH_KEYS),
    ])?;
    let all = Summary::of(&by_step);
    let values = all.values.sample();
    let bins = charts::bin_edges(&values);

    for group in groups.iter_mut().take(MAX_DRAWN) {
        let labels = query.by.iter().zip(&group.key);
        let own = scope.narrowed(
            labels.map(|(label, value)| label.filter(value.as_deref().unwrap_or_default())),
        );
        let [by_step] = own.ask([own.question([steps.key()])])?;
        group.series = steps.series(&by_step);
        group.shares = charts::shares(&own, &bins)?;
    }
    groups.push(Group {
        series: steps.series(&by_step),
        shares: charts::shares(scope, &bins)?,
        ..listed(Vec::new(), &all)
    });

    let columns = diagnosis::columns().chain(replays::columns(&query.by));
    let drawn = Drawn::from(scope, columns.collect())?;
    replays::fill_in(scope, &query.by, &drawn, &mut groups)?;
    let menus = Menus::of(scope)?;
    Ok(Some(Overview {
        point: scope.point.clone(),
        metric: scope.metric.to_string(),
        approximate: scope.is_approximate(),
        all: groups.remove(groups.len() - 1),
        beside: Beside::of(
            &by_cache,
            &hit_rates,
            count_warm_ups(scope, Vec::new())?.into_values().sum(),
        ),
        companions: companion_figures(query, scope)?,
        contrast: (
            contrast.label.to_string(),
            latest_compared(scope, &contrast, &compared),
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
            Some(names) => breakdown::layers(scope, names)?,
            None => Vec::new(),
        },
        typical: breakdown::typical(scope, &values)?,
        slow: breakdown::slow(scope, &values)?,
        caches: by_label(&by_cache),
        variants: variants(scope, &menus)?,
        diagnosis: diagnosis::of_drawn(query, scope, &drawn)?,
        labels: menus
            .labels
            .into_iter()
            .map(|(column, values)| (column.to_string(), values))
            .collect(),
    }))
}

/// The largest first. Also returns how many more there are.
fn largest_groups(scope: &Scope, by: &[Dimension]) -> Result<(Vec<Group>, usize), QueryError> {
    if by.is_empty() {
        return Ok((Vec::new(), 0));
    }
    let keys: Vec<_> = by.iter().map(Dimension::key).collect();
    let [parts] = scope.ask([scope.question(keys)])?;
    let mut groups: Vec<_> = parts.chunk_by(|a, b| a.key == b.key).collect();
    if groups.len() > MAX_GROUPS {
        return Err(too_many_groups());
    }
    groups.order_by_key(|parts| Reverse(parts.iter().map(|part| part.count.n).sum::<usize>()));
    let group = |parts: &&[Part]| {
        let key = by
            .iter()
            .zip(&parts[0].key)
            .map(|(label, value)| label.label(value));
        listed(key.collect(), &Summary::of(*parts))
    };
    let largest = groups.iter().take(MAX_LISTED).map(group).collect();
    Ok((largest, groups.len().saturating_sub(MAX_LISTED)))
}

/// A group that is not drawn.
fn listed(key: Vec<Option<String>>, summary: &Summary) -> Group {
    Group {
        key,
        figures: summary.figures(),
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

fn latest_compared(scope: &Scope, contrast: &Contrast, parts: &[Part]) -> Vec<Compared> {
    let mut rows: Vec<_> = Summary::by_first_key(parts)
        .map(|(key, summary)| plain_row(scope, &[&contrast.label], key, &summary))
        .collect();
    arrange(&mut rows, Some(contrast));
    let latest = rows.split_off(rows.len().saturating_sub(MAX_COMPARED));
    latest
        .into_iter()
        .map(|mut row| (row.group.remove(0).1, row.figures, row.change))
        .collect()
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
fn variants(scope: &Scope, menus: &Menus) -> Result<Vec<(String, Figures)>, QueryError> {
    let column = Column::Field(Field::Variant);
    let names: Vec<_> = menus
        .values_of(&column)
        .iter()
        .take(MAX_DRAWN)
        .cloned()
        .collect();
    if names.is_empty() {
        return Ok(Vec::new());
    }
    let common = scope.narrowed([Filter::OneOf(column.clone(), names)]);
    let [parts] = common.ask([common.question([GroupKey::Label(column)])])?;
    Ok(by_label(&parts))
}

/// Takes the answer to a question by one label, and leaves out the requests that lack it.
fn by_label(parts: &[Part]) -> Vec<(String, Figures)> {
    Summary::by_first_key(parts)
        .filter_map(|(key, summary)| Some((key[0].label()?.to_owned(), summary.figures())))
        .collect()
}

/// Leaves out the rarest kinds of request.
fn shortened(mut all: Estimates) -> Estimates {
    let mut counts: Vec<_> = all.estimates.iter().map(|estimate| estimate.n).collect();
    counts.order_by_key(|&count| Reverse(count));
    all.estimates
        .retain(|estimate| counts.get(MAX_LISTED).is_none_or(|&rare| estimate.n > rare));
    all
}
