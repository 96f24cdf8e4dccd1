//! Percentiles of one metric by any labels, each with its n, its errors and its missing values.

use std::collections::BTreeMap;

use firstink_core::Outcome;
use serde::{Deserialize, Serialize, Serializer};

use crate::request::View;
use crate::sample::Sample;
use crate::{Dimension, Metric, Point, Query, Request};

/// Fewer values than this say little about p95 and beyond.
const TAIL_N: usize = 100;

/// The figures of one group.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Row {
    /// Each dimension's name and its value, in the order of the query.
    #[serde(serialize_with = "as_map")]
    pub group: Vec<(String, Option<String>)>,
    /// The field whose percentiles these are.
    pub metric: String,
    /// The vantage point whose records were read.
    #[serde(flatten)]
    pub point: Point,
    /// What they say.
    #[serde(flatten)]
    pub figures: Figures,
}

/// The distribution of a metric.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Figures {
    /// Records whose value counted, unweighted.
    pub n: usize,
    /// Records with the outcome `error`.
    pub errors: usize,
    /// Records that were aborted or abandoned without a value that counts.
    pub gave_up: usize,
    /// Other records without a value that counts.
    pub missing: usize,
    /// The median.
    pub p50: Option<f64>,
    /// The 90th percentile.
    pub p90: Option<f64>,
    /// The 95th percentile.
    pub p95: Option<f64>,
    /// The 99th percentile.
    pub p99: Option<f64>,
    /// The 99.9th percentile.
    pub p999: Option<f64>,
    /// The largest value.
    pub max: Option<f64>,
    /// The lower end of a 95% interval for the median.
    pub p50_low: Option<f64>,
    /// The upper end of that interval.
    pub p50_high: Option<f64>,
    /// Whether there are enough values to read the tail.
    pub tail_ok: bool,
}

fn as_map<S: Serializer>(pairs: &[(String, Option<String>)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().map(|(name, value)| (name, value)))
}

/// One row for each group, sorted by its labels.
pub fn report(query: &Query, requests: &[Request]) -> Vec<Row> {
    let Some(selection) = query.select(requests) else { return Vec::new() };
    let groups =
        group(&selection.views, |view| query.by.iter().map(|dimension| dimension.of(view)).collect::<Vec<_>>());
    let row = |(key, views): (Vec<_>, Vec<_>)| Row {
        group: query.by.iter().map(Dimension::to_string).zip(key).collect(),
        metric: selection.metric.to_string(),
        point: selection.point.clone(),
        figures: Figures::of(selection.metric, &views),
    };
    groups.into_iter().map(row).collect()
}

pub(crate) fn group<'a, K: Ord>(views: &[View<'a>], key: impl Fn(View<'a>) -> K) -> BTreeMap<K, Vec<View<'a>>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    views.iter().for_each(|&view| groups.entry(key(view)).or_default().push(view));
    groups
}

impl Figures {
    pub(crate) fn of(metric: Metric, views: &[View]) -> Self {
        let (mut values, mut errors, mut gave_up, mut missing) = (Vec::new(), 0, 0, 0);
        for &view in views {
            let outcome = view.own.outcome();
            errors += usize::from(outcome == Some(Outcome::Error));
            match (metric.of(view), outcome) {
                (Some(value), _) => values.push((value, view.weight())),
                (None, Some(Outcome::Error)) => {}
                (None, Some(Outcome::Aborted | Outcome::Abandoned)) => gave_up += 1,
                (None, _) => missing += 1,
            }
        }
        let n = values.len();
        let sample = Sample::new(values);
        let [p50, p90, p95, p99, p999, max] = [0.5, 0.9, 0.95, 0.99, 0.999, 1.0].map(|share| sample.percentile(share));
        let (p50_low, p50_high) = sample.median_interval().unzip();
        Self { n, errors, gave_up, missing, p50, p90, p95, p99, p999, max, p50_low, p50_high, tail_ok: n >= TAIL_N }
    }

    /// This median less that of `base`, between the ends of a 95% interval. The two medians' own
    /// intervals are added in quadrature, side by side, which allows for their being lopsided.
    pub fn against(&self, base: &Self) -> Option<[f64; 3]> {
        let reach = |it: &Self| Some((it.p50? - it.p50_low?, it.p50_high? - it.p50?));
        let (difference, (down, up), (base_down, base_up)) = (self.p50? - base.p50?, reach(self)?, reach(base)?);
        Some([difference - down.hypot(base_up), difference, difference + up.hypot(base_down)])
    }
}
