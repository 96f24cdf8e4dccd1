//! Percentiles of one metric by any labels, each with its n, its errors and its missing values.

use std::collections::BTreeMap;

use firstink_core::{Field, Outcome, Record};
use serde::{Serialize, Serializer};

use crate::sample::Sample;
use crate::{Dimension, InvalidQuery, Metric};

/// From the person inwards. A probe stands apart, so it comes last.
const VANTAGES: [&str; 4] = ["browser", "edge", "server", "probe"];

/// Fewer values than this say little about p95 and beyond.
const TAIL_N: usize = 100;

/// What to report.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Query {
    /// The figure whose percentiles are taken.
    pub metric: Metric,
    /// One row for each combination of these.
    pub by: Vec<Dimension>,
    /// Index into `VANTAGES`.
    vantage: Option<usize>,
}

impl Query {
    /// A query of one vantage point, so that a request counts once. By default it is the outermost
    /// one that has records.
    pub fn new(metric: Metric, by: Vec<Dimension>, vantage: Option<&str>) -> Result<Self, InvalidQuery> {
        let unknown =
            |name| InvalidQuery(format!("{name:?} is not a vantage point; use one of {}", VANTAGES.join(", ")));
        let vantage = vantage.map(|name| depth(name).ok_or_else(|| unknown(name))).transpose()?;
        Ok(Self { metric, by, vantage })
    }
}

fn depth(vantage: &str) -> Option<usize> {
    VANTAGES.iter().position(|other| *other == vantage)
}

/// The figures of one group.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Row {
    /// Each dimension's name and its value, in the order of the query.
    #[serde(serialize_with = "as_map")]
    pub group: Vec<(String, Option<String>)>,
    /// The vantage point whose records were read.
    pub vantage: &'static str,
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

#[derive(Default)]
struct Group {
    values: Vec<(f64, f64)>,
    errors: usize,
    gave_up: usize,
    missing: usize,
}

/// A report in the making. It keeps one number of each record that it is given.
pub struct Report {
    query: Query,
    groups: [BTreeMap<Vec<Option<String>>, Group>; VANTAGES.len()],
}

impl Report {
    /// An empty report.
    pub fn new(query: Query) -> Self {
        Self { query, groups: Default::default() }
    }

    /// Counts one record.
    pub fn add(&mut self, record: &Record) {
        let vantage = record.text(Field::Vantage).and_then(depth).unwrap_or(0);
        if self.query.vantage.is_some_and(|wanted| wanted != vantage) {
            return;
        }
        let key = self.query.by.iter().map(|dimension| dimension.of(record)).collect();
        let group = self.groups[vantage].entry(key).or_default();
        let outcome = record.outcome();
        group.errors += usize::from(outcome == Some(Outcome::Error));
        match (self.query.metric.of(record), outcome) {
            (Some(value), _) => group.values.push((value, 1.0 / record.number(Field::SampleRate).unwrap_or(1.0))),
            (None, Some(Outcome::Error)) => {}
            (None, Some(Outcome::Aborted | Outcome::Abandoned)) => group.gave_up += 1,
            (None, _) => group.missing += 1,
        }
    }

    /// One row for each group, sorted by its labels.
    pub fn rows(self) -> Vec<Row> {
        let names: Vec<_> = self.query.by.iter().map(Dimension::to_string).collect();
        let outermost = VANTAGES.into_iter().zip(self.groups).find(|(_, groups)| !groups.is_empty());
        let Some((vantage, groups)) = outermost else { return Vec::new() };
        groups.into_iter().map(|(key, group)| group.row(names.iter().cloned().zip(key).collect(), vantage)).collect()
    }
}

impl Group {
    fn row(self, group: Vec<(String, Option<String>)>, vantage: &'static str) -> Row {
        let n = self.values.len();
        let sample = Sample::new(self.values);
        let [p50, p90, p95, p99, p999, max] = [0.5, 0.9, 0.95, 0.99, 0.999, 1.0].map(|share| sample.percentile(share));
        let (p50_low, p50_high) = sample.median_interval().unzip();
        let Self { errors, gave_up, missing, .. } = self;
        let tail_ok = n >= TAIL_N;
        Row { group, vantage, n, errors, gave_up, missing, p50, p90, p95, p99, p999, max, p50_low, p50_high, tail_ok }
    }
}
