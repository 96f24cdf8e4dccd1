//! The kinds of request that have an estimate of their own, and which are like the one that is asked about.

use std::collections::HashSet;

use firstink_core::Field;
use serde::{Deserialize, Serialize};

use crate::model::column::{Column, Derived};
use crate::model::group_key::GroupKey;
use crate::queries::routing::Routing;
use crate::queries::summary::{Subgroup, Summary};

/// With fewer values there is none beyond p95, and no estimate is given.
pub const MIN_N_FOR_ESTIMATE: usize = 20;

/// The subgroups for an estimate begin with these keys.
pub const KIND_KEYS: [GroupKey; 4] = [
    GroupKey::Label(Column::Field(Field::Model)),
    GroupKey::Label(Column::Derived(Derived::InputBucket)),
    GroupKey::Label(Column::Derived(Derived::Cache)),
    GroupKey::Label(Column::Field(Field::ReasoningBudget)),
];

/// The labels that tell one kind of request from another.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Kind<'a> {
    pub model: Option<&'a str>,
    pub input_bucket: Option<&'a str>,
    pub cache: Option<&'a str>,
    pub reasoning_budget: Option<&'a str>,
}

impl<'a> Kind<'a> {
    pub fn of(subgroup: &'a Subgroup) -> Self {
        Self {
            model: subgroup.key[0].label(),
            input_bucket: subgroup.key[1].label(),
            cache: subgroup.key[2].label(),
            reasoning_budget: subgroup.key[3].label(),
        }
    }
}

/// Some requests, by the metric that is estimated and by their first token.
#[derive(Default)]
pub struct PastRequests<'a> {
    pub metric: Vec<&'a Subgroup>,
    pub first_token: Vec<&'a Subgroup>,
}

impl<'a> PastRequests<'a> {
    pub fn only(&self, is_wanted: impl Fn(Kind) -> bool) -> Self {
        let keep = |subgroups: &[&'a Subgroup]| {
            let all = subgroups.iter().copied();
            all.filter(|subgroup| is_wanted(Kind::of(subgroup)))
                .collect()
        };
        Self {
            metric: keep(&self.metric),
            first_token: keep(&self.first_token),
        }
    }

    /// The requests that are like the one in question. The reasoning budget is ignored for a model
    /// that has never been given one.
    pub fn alike(&self, routing: &Routing) -> Self {
        let kinds = self.metric.iter().map(|subgroup| Kind::of(subgroup));
        let reasoners: HashSet<_> = kinds
            .filter(|kind| kind.reasoning_budget.is_some())
            .map(|kind| kind.model)
            .collect();
        let agrees =
            |asked: &Option<String>, own: Option<&str>| asked.is_none() || asked.as_deref() == own;
        self.only(|kind| {
            let mut candidates = routing.candidates.iter().flatten();
            (routing.candidates.is_empty() || candidates.any(|it| Some(it.as_str()) == kind.model))
                && agrees(&routing.input_bucket, kind.input_bucket)
                && agrees(&routing.cache, kind.cache)
                && (agrees(&routing.reasoning_budget, kind.reasoning_budget)
                    || !reasoners.contains(&kind.model))
        })
    }

    pub fn estimate(&self, kind: Kind) -> Estimate {
        let summary = Summary::of(self.metric.iter().copied());
        let figures = summary.figures();
        let first_token = Summary::of(self.first_token.iter().copied()).figures();
        let known = summary.observed() >= MIN_N_FOR_ESTIMATE;
        let mut estimate = Estimate {
            model: kind.model.map(str::to_owned),
            input_bucket: kind.input_bucket.map(str::to_owned),
            cache: kind.cache.map(str::to_owned),
            reasoning_budget: kind.reasoning_budget.map(str::to_owned),
            known,
            n: figures.n,
            errors: figures.errors,
            gave_up: figures.gave_up,
            tail_ok: figures.tail_ok,
            ..Estimate::default()
        };
        if known {
            estimate.p50 = figures.p50;
            estimate.p95 = figures.p95;
            estimate.lower_bounds = figures.lower_bounds;
            estimate
                .lower_bounds
                .retain(|name| matches!(name.as_str(), "p50" | "p95"));
            if !first_token.is_lower_bound("p50") {
                estimate.predicted_ms = first_token.p50;
            }
        }
        estimate
    }
}

/// What one kind of request takes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Estimate {
    /// The model.
    pub model: Option<String>,
    /// The range of the prompt's size in tokens, such as `2-10k`.
    pub input_bucket: Option<String>,
    /// The state of the prompt cache.
    pub cache: Option<String>,
    /// The reasoning budget, in tokens.
    pub reasoning_budget: Option<String>,
    /// Whether there are enough requests. If not, the figures are null.
    pub known: bool,
    /// The requests that it rests on.
    pub n: usize,
    /// The requests that failed. They are not in `n`.
    pub errors: usize,
    /// The requests that were given up. They are not in `n`.
    pub gave_up: usize,
    /// The median.
    pub p50: Option<f64>,
    /// The 95th percentile.
    pub p95: Option<f64>,
    /// Which of `p50` and `p95` are only lower bounds, because too many people gave up.
    pub lower_bounds: Vec<String>,
    /// Whether `n` is enough to trust `p95`.
    pub tail_ok: bool,
    /// The median first token, which is what the request's record should get as `predicted_ms`.
    pub predicted_ms: Option<f64>,
}
