//! Which rollups answer a report, and what they leave over.

use std::ops::Range;

use super::{CUBES, HOUR_MS, METRICS, SPANS};
use crate::{Dimension, Metric, Query};

/// Later than any record.
const END_MS: f64 = 1e16;

/// How to answer a report from rollups.
#[non_exhaustive]
pub struct Coverage {
    /// The smallest that has all its labels.
    pub cube: usize,
    /// Those that it needs.
    pub series: Vec<u8>,
    /// As few as there can be.
    pub spans: Vec<Spans>,
    /// The parts of its period, in Unix ms, that are no whole hours. Their records have to be read.
    pub edges: Vec<Range<f64>>,
}

/// Spans of one length, side by side.
#[non_exhaustive]
pub struct Spans {
    /// One of [`SPANS`], or 0 for the requests without a time.
    pub hours: i64,
    /// The hours at which they start.
    pub starts: Range<i64>,
}

impl Coverage {
    /// `None` if the report needs a label or a metric that rollups lack, or is to be exact.
    pub fn of(query: &Query) -> Option<Self> {
        let labels: Vec<_> = query.labels().collect();
        let cube = (0..CUBES.len()).find(|&cube| labels.iter().all(|label| has(cube, label)))?;
        let series = |metric: Metric| {
            (1..)
                .zip(METRICS)
                .find(|(_, other)| *other == metric)
                .map(|(series, _)| series)
        };
        let series = query.candidate_metrics().into_iter().map(series);
        let mut series: Vec<_> = series
            .chain([Some(0), Some(1)])
            .collect::<Option<_>>()
            .filter(|_| !query.is_exact)?;
        series.sort_unstable();
        series.dedup();

        let is_by = |name: &str| labels.iter().any(|label| label.to_string() == name);
        let levels = if is_by("hour") {
            1
        } else {
            SPANS.len() - usize::from(is_by("day") || is_by("week"))
        };
        let (since, until) = (
            query.period[0].unwrap_or(0.0).max(0.0),
            query.period[1].unwrap_or(END_MS),
        );
        let split = labels
            .iter()
            .find_map(|label| label.split_ms())
            .filter(|ms| (since..until).contains(ms));
        let mut coverage = Self {
            cube,
            series,
            spans: Vec::new(),
            edges: Vec::new(),
        };
        coverage
            .spans
            .extend((query.period == [None; 2]).then_some(Spans {
                hours: 0,
                starts: 0..1,
            }));
        for period in [since..split.unwrap_or(since), split.unwrap_or(since)..until] {
            coverage.add(period, &SPANS[..levels]);
        }
        Some(coverage)
    }

    fn add(&mut self, period: Range<f64>, lengths: &[i64]) {
        let Some((&hours, shorter)) = lengths.split_last().filter(|_| !period.is_empty()) else {
            return self
                .edges
                .extend(Some(period).filter(|period| !period.is_empty()));
        };
        let length_ms = hours as f64 * HOUR_MS;
        let (first, last) = (
            (period.start / length_ms).ceil(),
            (period.end / length_ms).floor(),
        );
        if first >= last {
            return self.add(period, shorter);
        }
        self.spans.push(Spans {
            hours,
            starts: first as i64 * hours..last as i64 * hours,
        });
        self.add(period.start..first * length_ms, shorter);
        if period.end < END_MS {
            self.add(last * length_ms..period.end, shorter);
        }
    }
}

fn has(cube: usize, label: &Dimension) -> bool {
    match (label.field(), label.to_string().as_str()) {
        (Some(field), _) => CUBES[cube].contains(&field),
        (None, "input_bucket") => cube > 0,
        (None, name) => name == "cache" || label.is_time(),
    }
}
