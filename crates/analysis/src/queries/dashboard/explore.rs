//! The page Explore: one metric over time, as a distribution, and by any label.

use serde::{Deserialize, Serialize};

use super::comparison::Comparison;
use super::group::{self, Group};
use super::heat_map::HeatMap;
use super::labels::{self, LabelValues};
use super::timeline::Steps;
use super::{breakdown, distribution, replays};
use crate::model::column::{Column, Derived};
use crate::model::dimension::Dimension;
use crate::model::error::QueryError;
use crate::model::group_key::GroupKey;
use crate::model::metric::Metric;
use crate::model::point::VantagePoint;
use crate::model::time::Calendar;
use crate::model::waterfall::segments::Segment;
use crate::queries::contrast::Contrast;
use crate::queries::joined::count_points;
use crate::queries::query::Query;
use crate::queries::report::secondary_stats::{GroupParts, SecondaryStats, WARMTH_KEYS};
use crate::queries::report::{companions, count_warm_ups};
use crate::queries::scope::Scope;
use crate::queries::summary::{MetricQuestion, Subgroup, Summary, weight_cap};
use crate::queries::visits::Visits;
use crate::stats::figures::Figures;
use crate::table::source::Table;

/// This many of the largest groups are drawn.
const MAX_DRAWN: usize = 6;

/// This many values of each label are offered as the base of a comparison.
const MAX_BASES: usize = 20;

const CACHE: Column = Column::Derived(Derived::Cache);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Exploration {
    pub point: VantagePoint,
    pub metric: String,
    /// Whether values were rounded. Each figure is then within 1%, and the counts are exact.
    pub approximate: bool,
    /// All requests as one group.
    pub all: Group,
    pub beside: SecondaryStats,
    /// The further metrics of the query's view.
    pub companions: Vec<(String, Figures)>,
    /// The largest first. Empty unless the query groups.
    pub groups: Vec<Group>,
    pub unlisted_groups: usize,
    pub steps: Steps,
    pub heat_map: HeatMap,
    /// Where the bins of the distributions begin, and where the last ends.
    pub bins: Vec<f64>,
    /// The comparison that the query asks for, or else one by day or by week.
    pub comparison: Comparison,
    pub caches: Comparison,
    /// The time to first token at each vantage point, of the requests that most of them saw.
    pub layers: Vec<(VantagePoint, Figures)>,
    /// The mean segments of the middle half of the requests, and of the slowest twentieth.
    pub typical: Vec<Segment>,
    pub slow: Vec<Segment>,
    /// What the menus offer.
    pub labels: Vec<LabelValues>,
    pub points: Vec<VantagePoint>,
}

/// `None` if no record matches.
pub fn of(query: &Query, table: &dyn Table) -> Result<Option<Exploration>, QueryError> {
    let Some(scope) = &Scope::of(query, table)? else {
        return Ok(None);
    };
    // The groups are read first, so that a query with too many is refused at once.
    let grouped = group::subgroups_by(scope, &query.by)?;
    let steps = Steps::over(scope)?;
    let contrast = query.contrast.clone().unwrap_or(default_contrast(steps));
    let questions = [
        scope.question([steps.key()]),
        scope.question([contrast.label.key()]),
        scope.question(WARMTH_KEYS),
        MetricQuestion::new(Metric::HIT_RATE, WARMTH_KEYS),
        MetricQuestion::for_mean(Metric::STARVED_SHARE, WARMTH_KEYS),
    ];
    let keys: Vec<_> = query.by.iter().map(Dimension::key).collect();
    let all_keys = [&keys[..], &[contrast.label.key(), GroupKey::Label(CACHE)]].concat();
    let (visits, [by_step, compared, by_cache, hit_rates, starved_shares]) =
        Visits::with_answers(scope, &all_keys, questions)?;
    let summary = Summary::of(&by_step);
    let values = summary.values.sample();
    let bins = distribution::bin_edges(&values);
    // The table weighs the rows of these figures itself.
    let believed = scope.without_capped_rows(summary.cap);

    let (mut groups, unlisted_groups) = group::largest(&query.by, &grouped, &visits.by(&keys));
    for group in groups.iter_mut().take(MAX_DRAWN) {
        draw(group, scope, &query.by, steps, &bins)?;
    }
    groups.push(Group {
        series: steps.series(&by_step),
        shares: distribution::shares(&believed, &bins)?,
        ..Group::listed(Vec::new(), summary.figures_with(visits.by(&[]).of(&[])))
    });
    replays::fill_in(scope, &query.by, &mut groups)?;
    let all = groups.remove(groups.len() - 1);

    let subgroups = GroupParts {
        metric: &by_cache,
        hit_rates: &hit_rates,
        starved_shares: &starved_shares,
    };
    let warm_ups = count_warm_ups(scope, Vec::new())?.into_values().sum();
    let points = count_points(table, &query.row_filters())?;
    Ok(Some(Exploration {
        point: scope.point.clone(),
        metric: scope.metric.to_string(),
        approximate: scope.is_approximate(),
        heat_map: HeatMap::of(&believed, steps, &all.figures)?,
        all,
        beside: SecondaryStats::of(subgroups, warm_ups),
        companions: companion_figures(query, scope)?,
        groups,
        unlisted_groups,
        steps,
        bins,
        comparison: Comparison::of(scope, &contrast, &compared, &visits),
        caches: Comparison::of(scope, &against_first_cache(&by_cache), &by_cache, &visits),
        layers: breakdown::layers(&believed)?,
        typical: breakdown::typical(&believed, &values)?,
        slow: breakdown::slow(&believed, &values)?,
        labels: labels::list(scope, &labels::offered(scope)?, "", MAX_BASES)?,
        points: points
            .into_iter()
            .map(|point_counts| point_counts.point)
            .collect(),
    }))
}

/// Fills in what the charts need of a group.
fn draw(
    group: &mut Group,
    scope: &Scope,
    by: &[Dimension],
    steps: Steps,
    bins: &[f64],
) -> Result<(), QueryError> {
    let labels = by.iter().zip(&group.key);
    let filters = labels.map(|(label, value)| label.filter(value.as_deref().unwrap_or_default()));
    let own = scope.narrowed(filters);
    let [by_step] = own.ask([own.question([steps.key()])])?;
    group.series = steps.series(&by_step);
    group.shares = distribution::shares(&own.without_capped_rows(weight_cap(&by_step)), bins)?;
    Ok(())
}

/// The chart's steps are a day or more from about a month of data on.
fn default_contrast(steps: Steps) -> Contrast {
    if steps.step_ms < Calendar::Day.length_ms() {
        Contrast::trend(Calendar::Day)
    } else {
        Contrast::trend(Calendar::Week)
    }
}

fn against_first_cache(by_cache: &[Subgroup]) -> Contrast {
    let first = by_cache
        .first()
        .and_then(|subgroup| subgroup.key[0].label());
    Contrast::against((
        Dimension::of_column(CACHE),
        first.unwrap_or_default().into(),
    ))
}

/// The figures of each further metric of the query's view, if any request has it.
fn companion_figures(query: &Query, lead: &Scope) -> Result<Vec<(String, Figures)>, QueryError> {
    let mut all = Vec::new();
    for scope in companions(query, lead)? {
        let [subgroups] = scope.ask([scope.question([])])?;
        all.push((scope.metric.to_string(), Summary::of(&subgroups).figures()));
    }
    all.retain(|(_, figures)| figures.n > 0);
    Ok(all)
}
