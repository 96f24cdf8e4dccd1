//! Which candidate meets a surface's objective. The wait decides, and cost only breaks ties.

use serde::{Deserialize, Serialize};

use super::kind::{Estimate, Kind, MIN_N_FOR_ESTIMATE, PastRequests};
use crate::model::error::InvalidQuery;
use crate::model::metric::Metric;
use crate::model::time::format_duration;
use crate::queries::limit::Limit;
use crate::queries::query::Query;
use crate::queries::routing::Routing;
use crate::queries::slo::settings::DEFAULT_TARGET;
use crate::stats::sample::rounded;
use crate::stats::sorting::Sorting;

/// What to do with a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Decision {
    /// Send it to a first choice.
    Preferred,
    /// Send it to a later choice, which is fast enough.
    Fallback,
    /// None is known to be fast enough, so let nobody wait for it.
    Background,
    /// There are too few requests like it to tell.
    Unknown,
}

/// The answer to a router.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Route {
    /// What to do.
    pub decision: Decision,
    /// The model to use. If none is known to be fast enough, it is a first choice.
    pub model: String,
    /// The reason for the decision, as a sentence.
    pub reason: String,
    /// The wait that is allowed.
    pub threshold_ms: f64,
    /// The share of requests that must be within it.
    pub target: f64,
    /// The candidates in the order of preference, and among equals by cost.
    pub candidates: Vec<Candidate>,
}

/// One model that the router could choose.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Candidate {
    /// The estimate over all values of each label that the question left open.
    #[serde(flatten)]
    pub estimate: Estimate,
    /// The share of its requests that were no breach, as an SLO counts them.
    pub within: Option<f64>,
    /// Whether that reaches the target. `None` if there are too few to tell.
    pub fits: Option<bool>,
}

/// What a candidate must meet: a share `target` of its requests within the threshold.
#[derive(Clone, Copy)]
pub struct Objective {
    pub threshold_ms: f64,
    target: f64,
}

impl Objective {
    /// Returns `None` if the query names no candidates.
    pub fn of(query: &Query) -> Result<Option<Self>, InvalidQuery> {
        let slo = query.routing.slo(&query.slos)?;
        if query.routing.candidates.is_empty() {
            return Ok(None);
        }
        let Some(threshold_ms) = query.budget_ms.or(slo.map(|slo| slo.threshold_ms)) else {
            let advice = "to choose among candidates, give a surface that has an SLO, or budget-ms";
            return Err(InvalidQuery(advice.into()));
        };
        Ok(Some(Self {
            threshold_ms,
            target: slo.map_or(DEFAULT_TARGET, |slo| slo.target),
        }))
    }
}

/// Chooses a candidate. The subgroups of `alike` must answer the question of a limit at the objective's threshold.
pub fn decide(
    routing: &Routing,
    metric: Metric,
    objective: Objective,
    alike: &PastRequests,
) -> Route {
    let cost = |model: &String| routing.costs.get(model).copied().unwrap_or(f64::INFINITY);
    let mut ranks = routing.candidates.clone();
    for equals in &mut ranks {
        equals.order_by(|a, b| cost(a).total_cmp(&cost(b)));
    }
    let first_choice_count = ranks[0].len();
    let models = ranks.concat();
    let candidates: Vec<_> = models
        .iter()
        .map(|model| assess(model, routing, metric, objective, alike))
        .collect();
    let (decision, chosen) = choose(&candidates, first_choice_count);

    let describe = |index: usize| describe(&models[index], &candidates[index], objective);
    let own = describe(chosen);
    let target_percent = rounded(objective.target * 100.0);
    let reason = match decision {
        Decision::Preferred => format!("{own}, and the target is {target_percent}%."),
        Decision::Fallback => {
            let first_choice = describe(0);
            format!("{first_choice}, and the target is {target_percent}%. {own}.")
        }
        Decision::Background => {
            format!("{own}, and no candidate is known to reach {target_percent}%.")
        }
        Decision::Unknown => {
            format!("{own}, and no other candidate is known to reach {target_percent}%.")
        }
    };
    Route {
        decision,
        model: models[chosen].clone(),
        reason,
        threshold_ms: objective.threshold_ms,
        target: objective.target,
        candidates,
    }
}

/// Holds one model's past requests against the objective.
fn assess(
    model: &str,
    routing: &Routing,
    metric: Metric,
    objective: Objective,
    alike: &PastRequests,
) -> Candidate {
    let own = alike.only(|kind| kind.model == Some(model));
    let counts = Limit::at_most(metric, objective.threshold_ms).count_breaches(&own.metric);
    let within = if counts.has_at_least(MIN_N_FOR_ESTIMATE) {
        counts.share().map(|share| rounded(1.0 - share))
    } else {
        None
    };
    let has_reasoning_budget = own
        .metric
        .iter()
        .all(|subgroup| Kind::of(subgroup).reasoning_budget.is_some());
    let estimate = own.estimate(Kind {
        model: Some(model),
        input_bucket: routing.input_bucket.as_deref(),
        cache: routing.cache.as_deref(),
        reasoning_budget: if has_reasoning_budget {
            routing.reasoning_budget.as_deref()
        } else {
            None
        },
    });
    Candidate {
        estimate,
        within,
        fits: within.map(|within| within >= objective.target),
    }
}

/// Returns the decision, and the index of the candidate that it is about.
fn choose(candidates: &[Candidate], first_choice_count: usize) -> (Decision, usize) {
    let first_fitting = candidates.iter().position(|it| it.fits == Some(true));
    let first_unknown = candidates.iter().position(|it| it.fits.is_none());
    match (first_fitting, first_unknown) {
        (Some(index), _) if index < first_choice_count => (Decision::Preferred, index),
        (Some(index), _) => (Decision::Fallback, index),
        (None, Some(index)) if index < first_choice_count => (Decision::Unknown, index),
        (None, _) => (Decision::Background, 0),
    }
}

fn describe(model: &str, candidate: &Candidate, objective: Objective) -> String {
    match candidate.within {
        Some(within) => format!(
            "{model} is within {} in {:.1}% of such requests",
            format_duration(objective.threshold_ms),
            within * 100.0
        ),
        None => format!("{model} has had under {MIN_N_FOR_ESTIMATE} such requests"),
    }
}
