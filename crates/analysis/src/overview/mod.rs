//! All that the dashboard shows for one query. The app and the collector are built together, so these
//! types may change with any version.

mod bins;
mod steps;

use firstink_core::Field;
use serde::{Deserialize, Serialize};

use crate::point::first_token_ms;
use crate::report::{Contrast, companions, group, rows};
use crate::request::View;
use crate::selection::Selection;
use crate::waterfall::{Segments, segments};
use crate::{
    Beside, Change, Diagnosis, Dimension, Estimates, Figures, Metric, Point, Query, Request, Row,
    Segment, Vantage, estimate,
};

/// The most groups that are listed, and of those the most that are drawn.
const MAX_LISTED: usize = 50;
const MAX_DRAWN: usize = 6;

const MAX_COMPARED: usize = 15;

/// The labels that the dashboard offers, if the records have them.
const OFFERED: &str = "model,route,surface,tenant,channel,variant,release,region,node,browser,device,connection,page,\
    dialect,outcome,status,error_type,buffered,cache,input_bucket,reasoning_budget,retried,experiment,phase";

/// The collector's reply to the app.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dashboard {
    /// Whether the store has any, whatever the query.
    pub has_records: bool,
    /// Only this many records were read, the latest.
    pub cut_to: Option<usize>,
    /// `None` if no record matches.
    pub overview: Option<Overview>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the names say it")]
pub struct Overview {
    pub point: Point,
    pub metric: String,
    /// All requests as one group.
    pub all: Group,
    pub beside: Beside,
    /// The further metrics of the query's view.
    pub companions: Vec<(String, Figures)>,
    /// The label that is compared, and the latest of its rows. Unless the query says, it is the day or the week.
    pub contrast: (String, Vec<Compared>),
    /// Or why the question about routing has no answer.
    pub estimates: Result<Estimates, String>,
    /// The largest first. Empty unless the query groups.
    pub groups: Vec<Group>,
    pub unlisted_groups: usize,
    /// The start of the first step of time, and the length of each, in ms.
    pub steps: [f64; 2],
    /// Where the bins of the distributions begin, and where the last ends.
    pub bins: Vec<f64>,
    /// The time to first token at each vantage point, of the requests that most of them saw.
    pub layers: Vec<(Point, Figures)>,
    /// The mean segments of the middle half of the requests, and of the slowest twentieth.
    pub typical: Vec<Segment>,
    pub slow: Vec<Segment>,
    pub caches: Vec<(String, Figures)>,
    pub variants: Vec<(String, Figures)>,
    /// Each label with its most common values.
    pub labels: Vec<(String, Vec<String>)>,
    pub diagnosis: Diagnosis,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the names say it")]
pub struct Group {
    /// One value for each label of the query.
    pub key: Vec<Option<String>>,
    pub figures: Figures,
    /// The ids of the answers nearest to p50 and p95, if they can be replayed.
    pub replays: [Option<String>; 2],
    /// One for each step of time. Empty for a group that is not drawn.
    pub series: Vec<Figures>,
    /// The group's share in each bin. Empty likewise.
    pub shares: Vec<f64>,
}

/// A value of a label, its figures, and their change.
pub type Compared = (Option<String>, Figures, Option<Change>);

/// `None` if no record matches.
pub fn overview(query: &Query, requests: &[Request]) -> Option<Overview> {
    let selection = query.select(requests)?;
    let (views, metric) = (&selection.views, selection.metric);
    let ranked = metric.ranked(views);
    let steps = steps::Steps::over(views);
    let bins = bins::edges(
        ranked
            .first()
            .zip(ranked.last())
            .map(|(low, high)| (low.0, high.0)),
    );
    let describe = |key, views: &[View], is_drawn: bool| {
        let (figures, ranked) = (Figures::of(metric, views), metric.ranked(views));
        Group {
            key,
            replays: [figures.p50, figures.p95].map(|value| nearest(&ranked, value?)),
            series: if is_drawn {
                steps.series(metric, views)
            } else {
                Vec::new()
            },
            shares: if is_drawn {
                bins::shares(&bins, &ranked)
            } else {
                Vec::new()
            },
            figures,
        }
    };
    let groups = largest_first(views, |view| {
        (!query.by.is_empty()).then(|| query.key(view))
    });
    let by = |name: &str| {
        let groups = name
            .parse()
            .map(|label: Dimension| largest_first(views, |view| label.of(view)))
            .unwrap_or_default();
        let mut groups: Vec<_> = groups
            .into_iter()
            .take(MAX_DRAWN)
            .map(|(key, views)| (key, Figures::of(metric, &views)))
            .collect();
        groups.sort_by(|a, b| a.0.cmp(&b.0));
        groups
    };
    let count = ranked.len();
    Some(Overview {
        point: selection.point.clone(),
        metric: metric.to_string(),
        all: describe(Vec::new(), views, true),
        beside: Beside::of(metric, views, selection.warm_ups.len()),
        companions: companions(query, &selection, requests)
            .map(|it| (it.metric.to_string(), Figures::of(it.metric, &it.views)))
            .collect(),
        contrast: contrast(query, &selection, steps.step_ms)?,
        estimates: estimate(query, requests)
            .map(shortened)
            .map_err(|error| error.to_string()),
        unlisted_groups: groups.len().saturating_sub(MAX_LISTED),
        groups: (0..MAX_LISTED)
            .zip(groups)
            .map(|(index, (key, views))| describe(key, &views, index < MAX_DRAWN))
            .collect(),
        steps: [steps.from_ms, steps.step_ms],
        layers: layers(views),
        typical: mean_segments(&ranked[count / 4..count - count / 4]),
        slow: mean_segments(&ranked[count - count.div_ceil(20)..]),
        caches: by("cache"),
        variants: by("variant"),
        labels: labels(views),
        diagnosis: Diagnosis::of(&selection, query),
        bins,
    })
}

fn contrast(query: &Query, selection: &Selection, step_ms: f64) -> Option<(String, Vec<Compared>)> {
    // The chart's steps are a day or more from about two weeks of data on.
    let usual = || {
        Contrast::trend(if step_ms < 86_400_000.0 {
            "day"
        } else {
            "week"
        })
        .ok()
    };
    let contrast = query.contrast.clone().or_else(usual)?;
    let rows = rows(selection, &[], Some(&contrast));
    let compared = |row: &Row| {
        (
            row.group[0].1.clone(),
            row.figures.clone(),
            row.change.clone(),
        )
    };
    Some((
        contrast.label.to_string(),
        rows[rows.len().saturating_sub(MAX_COMPARED)..]
            .iter()
            .map(compared)
            .collect(),
    ))
}

/// Leaves out the rarest kinds of request.
fn shortened(mut all: Estimates) -> Estimates {
    let mut counts: Vec<_> = all.estimates.iter().map(|estimate| estimate.n).collect();
    counts.sort_by(|a, b| b.cmp(a));
    all.estimates
        .retain(|estimate| counts.get(MAX_LISTED).is_none_or(|&rare| estimate.n > rare));
    all
}

/// Leaves out those that have no key.
fn largest_first<'a, K: Ord>(
    views: &[View<'a>],
    key: impl Fn(View<'a>) -> Option<K>,
) -> Vec<(K, Vec<View<'a>>)> {
    let mut groups: Vec<_> = group(views, key)
        .into_iter()
        .filter_map(|(key, views)| Some((key?, views)))
        .collect();
    groups.sort_by_key(|(_, views)| usize::MAX - views.len());
    groups
}

/// Records with chunks have a rhythm, which is not read here because of its size.
fn nearest(ranked: &[(f64, View)], value: f64) -> Option<String> {
    let has_rhythm = |(_, view): &&(f64, View)| {
        view.request
            .innermost(Field::Chunks)
            .is_some_and(|chunks| chunks > 0.0)
    };
    let (_, view) = ranked
        .iter()
        .filter(has_rhythm)
        .min_by(|a, b| (a.0 - value).abs().total_cmp(&(b.0 - value).abs()))?;
    view.text(Field::Id).map(str::to_owned)
}

/// Percentiles of different requests could not be compared, so only one set of vantage points counts:
/// the most common one with more than one member.
fn layers(views: &[View]) -> Vec<(Point, Figures)> {
    let timed = |view: View| {
        let mut points: Vec<_> = view
            .request
            .records()
            .iter()
            .filter(|record| first_token_ms(record).is_some())
            .map(Point::of)
            .collect();
        let server = Point {
            vantage: Vantage::Server,
            hop: None,
        };
        if !points.contains(&server) && view.request.innermost(Field::ServerFirstTokenMs).is_some()
        {
            points.push(server);
        }
        (points.len() > 1).then_some(points)
    };
    let Some((points, views)) = largest_first(views, timed).into_iter().next() else {
        return Vec::new();
    };
    let layer = |point: Point| {
        let field = if point.vantage == Vantage::Server {
            Field::ServerFirstTokenMs
        } else {
            Field::FirstTokenMs
        };
        let there: Vec<_> = views
            .iter()
            .map(|view| view.request.at(&point).unwrap_or(view.request.outermost()))
            .collect();
        (point, Figures::of(Metric::from_field(field), &there))
    };
    points.into_iter().map(layer).collect()
}

/// Means, since only they add up.
fn mean_segments(ranked: &[(f64, View)]) -> Vec<Segment> {
    let (mut sums, total) = (
        Segments::default(),
        ranked.iter().map(|(_, view)| view.weight()).sum::<f64>(),
    );
    let mut each: Vec<_> = ranked
        .iter()
        .map(|(_, view)| (segments(view.request), view.weight()))
        .collect();
    // The longest list sets the order.
    each.sort_by_key(|(segments, _)| usize::MAX - segments.len());
    for (segments, weight) in each {
        segments
            .iter()
            .for_each(|segment| sums.add(&segment.name, segment.ms * weight));
    }
    sums.0
        .into_iter()
        .map(|sum| Segment {
            ms: sum.ms / total,
            ..sum
        })
        .collect()
}

fn labels(views: &[View]) -> Vec<(String, Vec<String>)> {
    // The latest requests are enough to learn what there is.
    let views = &views[views.len().saturating_sub(2000)..];
    let values = |label: Dimension| {
        let values: Vec<_> = largest_first(views, |view| label.of(view))
            .into_iter()
            .take(MAX_LISTED)
            .map(|(value, _)| value)
            .collect();
        (!values.is_empty()).then(|| (label.to_string(), values))
    };
    Dimension::with_tags(OFFERED, views)
        .into_iter()
        .filter_map(values)
        .collect()
}
