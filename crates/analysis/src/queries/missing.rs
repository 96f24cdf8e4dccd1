//! The requests that a budget or an SLO could not judge, and why.

use std::collections::BTreeMap;

use firstink_core::{Field, Outcome};
use serde::{Deserialize, Serialize};

use super::limit::Limit;
use super::scope::Scope;
use super::summary::{Subgroup, weight_cap};
use crate::model::column::Column;
use crate::model::ending::{Ending, Situation};
use crate::model::error::QueryError;
use crate::model::filter::Filter;
use crate::model::metric::Metric;
use crate::stats::sample::rounded;

/// With a smaller share of its requests judged, a budget or an SLO does not hold.
pub const MIN_SEEN_SHARE: f64 = 0.5;

/// A page can make reasons up, so at most this many of the records' own reasons are listed.
const MAX_REASONS: usize = 10;

const NO_REASON: &str = "not_measured";

/// The requests that could not be judged.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Missing {
    /// How many there are, unweighted.
    pub missing: usize,
    /// How many there are for each reason.
    pub missing_reasons: BTreeMap<String, usize>,
    /// The share that was judged, of the requests that somebody waited for.
    pub seen: Option<f64>,
}

impl Missing {
    /// `subgroups` answer the limit's question in this scope.
    pub(crate) fn of(
        scope: &Scope,
        limit: Limit,
        subgroups: &[Subgroup],
    ) -> Result<Self, QueryError> {
        let cap = weight_cap(subgroups);
        let mut found = Self::default();
        let mut judged_weight = 0.0;
        let mut unseen_weight = 0.0;
        let mut unexplained = 0;
        for subgroup in subgroups {
            let weight = cap.apply(subgroup.count).weight;
            if limit.judge(subgroup).is_some() {
                judged_weight += weight;
                continue;
            }
            if subgroup.ending.situation != Some(Situation::NotAwaited) {
                unseen_weight += weight;
            }
            match reason_in(subgroup.ending) {
                Some(reason) => found.add(reason, subgroup.count.n),
                None => unexplained += subgroup.count.n,
            }
        }
        if unexplained > 0 {
            found.add_reasons_of_records(scope, unexplained)?;
        }
        let awaited_weight = judged_weight + unseen_weight;
        found.seen = (awaited_weight > 0.0).then(|| rounded(judged_weight / awaited_weight));
        Ok(found)
    }

    /// Whether under this share of the requests was judged.
    pub(crate) fn saw_under(&self, share: f64) -> bool {
        self.seen.is_some_and(|seen| seen < share)
    }

    fn add(&mut self, reason: &str, count: usize) {
        self.missing += count;
        *self.missing_reasons.entry(reason.into()).or_default() += count;
    }

    /// Adds the reasons that the records give, for the `count` requests whose ending does not say
    /// why they lack a value.
    fn add_reasons_of_records(
        &mut self,
        scope: &Scope,
        mut count: usize,
    ) -> Result<(), QueryError> {
        let metric = scope.metric;
        let is_unexplained = |ending: Ending| {
            let is_judged_by_content = ending.was_hidden() && metric.is_painted();
            ending.outcome == Outcome::Completed
                && reason_in(ending).is_none()
                && !is_judged_by_content
        };
        let lacking = scope.narrowed([
            Filter::lacks_number(metric.column()),
            Filter::OneOf(metric.ending_column(), Ending::labels_where(is_unexplained)),
        ]);
        let column = Column::Field(Field::Missing);
        let lists = scope
            .table
            .count_labels(&lacking.filters, &[column], "")?
            .remove(0);
        let most = self.missing_reasons.len() + MAX_REASONS;
        for (json, times) in lists.sorted(usize::MAX) {
            let Some(reason) = reason_for(metric, &json) else {
                continue;
            };
            let has_room =
                self.missing_reasons.len() < most || self.missing_reasons.contains_key(&reason);
            // More records may have come since the subgroups were counted.
            let times = count.min(times as usize);
            if has_room && times > 0 {
                self.add(&reason, times);
                count -= times;
            }
        }
        if count > 0 {
            self.add(NO_REASON, count);
        }
        Ok(())
    }
}

fn reason_in(ending: Ending) -> Option<&'static str> {
    if ending.was_given_up() {
        Some("gave_up")
    } else if ending.has_no_content {
        Some("no_content")
    } else if ending.situation == Some(Situation::NotAwaited) {
        Some(Situation::NotAwaited.name())
    } else {
        None
    }
}

/// What a record's `missing` says of a metric. A wait is missing for the reason that its paint is.
fn reason_for(metric: Metric, json: &str) -> Option<String> {
    let reasons: serde_json::Value = serde_json::from_str(json).ok()?;
    let mut reason = reasons.get(metric.to_string());
    if reason.is_none() && metric == Metric::WAIT {
        reason = reasons.get(Field::FirstPaintMs.name());
    }
    reason?.as_str().map(str::to_owned)
}
