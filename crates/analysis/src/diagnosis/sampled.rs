//! A diagnosis of more requests than memory holds: a sample is judged, and the slowest are sought among all.

use firstink_core::Field;

use super::{Diagnosis, SLOWEST, Slow, diagnose};
use crate::sample::rounded;
use crate::{Dimension, Metric, Query, Request, Required};

/// A diagnosis whose slowest requests are still being sought.
pub struct Sampled {
    diagnosis: Diagnosis,
    /// It picks the vantage point, the metric and the surface that were judged.
    judged: Option<Query>,
}

impl Sampled {
    /// How many of the slowest it lists.
    pub const SLOWEST: usize = SLOWEST;

    /// `sample` is this share of the requests, drawn evenly.
    pub fn new(query: &Query, sample: &[Request], share: f64) -> Self {
        let mut diagnosis = diagnose(query, sample);
        diagnosis.sampled = Some(rounded(share));
        diagnosis.scope += &format!(
            " These are of a sample of {:.2}% of the requests.",
            share * 100.0
        );
        let judged = query.select(sample).map(|it| {
            let surface = diagnosis
                .surface
                .clone()
                .map(|name| (Dimension::of_field(Field::Surface), name));
            let filters = query.filters.iter().cloned().chain(surface).collect();
            Query {
                metric: Some(it.metric),
                vantage: Some(it.point.vantage),
                hop: it.point.hop,
                filters,
                warm_up: 0,
                ..query.clone()
            }
        });
        // The requests of a turn do not come together.
        Self {
            diagnosis,
            judged: judged.filter(|it| it.metric.is_some_and(|metric| !metric.is_of_turns())),
        }
    }

    /// Among which requests the slowest are sought, and by what.
    pub fn sought(&self) -> Option<(&Query, Metric)> {
        self.judged
            .as_ref()
            .and_then(|query| Some((query, query.metric?)))
    }

    /// What a request needs to be among the slowest: no less than the sample's slowest have.
    pub fn required(&self) -> Option<Required> {
        let field = self
            .judged
            .as_ref()?
            .metric?
            .field()
            .filter(|&field| field != Field::ServerFirstTokenMs)?;
        Some(Required::AtLeast(
            field,
            self.diagnosis.slowest.get(SLOWEST - 1)?.value,
        ))
    }

    /// Looks for slower ones among these.
    pub fn see(&mut self, requests: &[Request]) {
        let Some(query) = &self.judged else { return };
        let Some(selection) = query
            .select(requests)
            .filter(|it| it.point.hop == query.hop)
        else {
            return;
        };
        let slowest = &mut self.diagnosis.slowest;
        let ranked = selection.metric.ranked(&selection.views);
        slowest.extend(ranked.iter().rev().take(SLOWEST).map(Slow::of));
        slowest.sort_by(|a, b| b.value.total_cmp(&a.value).then(a.id.cmp(&b.id)));
        slowest.dedup_by(|a, b| a.id == b.id);
        slowest.truncate(SLOWEST);
    }

    /// Once all have been seen.
    pub fn finish(self) -> Diagnosis {
        self.diagnosis
    }
}
