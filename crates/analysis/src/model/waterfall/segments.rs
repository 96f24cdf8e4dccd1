//! The parts of a wait.

use firstink_core::tenths;
use serde::{Deserialize, Serialize};

use crate::stats::sorting::Sorting;

pub const UNEXPLAINED: &str = "unexplained";

/// One part of a wait.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Segment {
    /// The segment's name, as listed in `docs/reconciliation.md`.
    pub name: String,
    /// The segment's duration.
    pub ms: f64,
}

pub fn dominant(segments: &[Segment]) -> Option<&Segment> {
    segments
        .iter()
        .rev()
        .max_by(|a, b| a.ms.total_cmp(&b.ms))
        .filter(|segment| segment.ms > 0.0)
}

/// A list of segments that is being built. Each is rounded to a tenth of a ms, as the record's
/// times are.
#[derive(Default)]
pub struct Segments(pub Vec<Segment>);

impl Segments {
    pub fn add(&mut self, name: &str, ms: f64) {
        match self.0.iter_mut().find(|segment| segment.name == name) {
            Some(segment) => segment.ms = tenths(segment.ms + ms),
            None => self.0.push(Segment {
                name: name.into(),
                ms: tenths(ms),
            }),
        }
    }

    pub fn add_if_any(&mut self, name: &str, ms: f64) {
        if tenths(ms) > 0.0 {
            self.add(name, ms);
        }
    }

    pub fn extend(&mut self, more: Self) {
        for segment in more.0 {
            self.add(&segment.name, segment.ms);
        }
    }

    pub fn total_ms(&self) -> f64 {
        tenths(self.0.iter().map(|segment| segment.ms).sum())
    }

    /// Scales the segments down, in proportion, until they add up to no more than `most_ms`.
    pub fn shrink_to(&mut self, most_ms: f64) {
        let total_ms = self.total_ms();
        if total_ms <= most_ms {
            return;
        }
        let mut sum_ms = 0.0;
        let mut placed_ms = 0.0;
        for segment in &mut self.0 {
            sum_ms += segment.ms;
            segment.ms = tenths(sum_ms * most_ms / total_ms - placed_ms).max(0.0);
            placed_ms += segment.ms;
        }
    }

    /// Leaves at most `count` segments, by merging the smallest ones into one.
    pub fn keep_largest(&mut self, count: usize) {
        if self.0.len() <= count {
            return;
        }
        let mut sizes: Vec<_> = self.0.iter().map(|segment| segment.ms).collect();
        sizes.order_by(|a, b| b.total_cmp(a));
        let is_small = |segment: &mut Segment| segment.ms <= sizes[count - 1];
        let rest_ms = self.0.extract_if(.., is_small).map(|it| it.ms).sum();
        self.add("span:(other)", rest_ms);
    }
}
