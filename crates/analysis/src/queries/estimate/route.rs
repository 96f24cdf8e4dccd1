//! Which candidate keeps a surface's promise. The wait decides, and cost only breaks ties.

use serde::{Deserialize, Serialize};

use super::kind::{Estimate, Evidence, Kind, MIN_N_FOR_ESTIMATE};
use crate::model::error::InvalidQuery;
use crate::model::metric::Metric;
use crate::model::time::written;
use crate::queries::limit::Limit;
use crate::queries::query::Query;
use crate::queries::routing::Routing;
use crate::queries::slo::settings::USUAL_TARGET;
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
    /// With which model. Unless one is fast enough, it is the first choice.
    pub model: String,
    /// Why, in a sentence.
    pub reason: String,
    /// The wait that is allowed.
    pub threshold_ms: f64,
    /// The share of requests that must be within it.
    pub target: f64,
    /// In the order of preference, and among equals by cost.
    pub candidates: Vec<Candidate>,
}

/// One model that the router could choose.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Candidate {
    /// Over all values of a label that the question left open.
    #[serde(flatten)]
    pub estimate: Estimate,
    /// The share of its requests that were no breach, as an SLO counts them.
    pub within: Option<f64>,
    /// Whether that reaches the target. `None` if there are too few to tell.
    pub fits: Option<bool>,
}

/// What a candidate must keep.
#[derive(Clone, Copy)]
pub struct Promise {
    pub threshold_ms: f64,
    target: f64,
}

impl Promise {
    /// `None` if there are no candidates to hold to one.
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
            target: slo.map_or(USUAL_TARGET, |slo| slo.target),
        }))
    }
}

/// The parts of `alike` must answer the question of a limit at the promise's threshold.
pub fn decide(routing: &Routing, metric: Metric, promise: Promise, alike: &Evidence) -> Route {
    let Promise {
        threshold_ms,
        target,
    } = promise;
    let cost = |model: &String| routing.costs.get(model).copied().unwrap_or(f64::INFINITY);
    let mut ranks = routing.candidates.clone();
    ranks
        .iter_mut()
        .for_each(|equals| equals.order_by(|a, b| cost(a).total_cmp(&cost(b))));
    let (models, first_choices) = (ranks.concat(), ranks[0].len());
    let candidate = |model: &String| {
        let own = alike.only(|kind| kind.model == Some(model));
        let tally = Limit::at_most(metric, threshold_ms).tally(&own.metric);
        let within = tally
            .share()
            .filter(|_| tally.has(MIN_N_FOR_ESTIMATE))
            .map(|share| rounded(1.0 - share));
        let reasons = own
            .metric
            .iter()
            .all(|part| Kind::of(part).reasoning_budget.is_some());
        let estimate = own.estimate(Kind {
            model: Some(model),
            input_bucket: routing.input_bucket.as_deref(),
            cache: routing.cache.as_deref(),
            reasoning_budget: routing.reasoning_budget.as_deref().filter(|_| reasons),
        });
        Candidate {
            estimate,
            within,
            fits: within.map(|within| within >= target),
        }
    };
    let candidates: Vec<_> = models.iter().map(candidate).collect();
    let (decision, chosen) = match candidates.iter().position(|it| it.fits == Some(true)) {
        Some(index) if index < first_choices => (Decision::Preferred, index),
        Some(index) => (Decision::Fallback, index),
        None => match candidates[..first_choices]
            .iter()
            .position(|it| it.fits.is_none())
        {
            Some(index) => (Decision::Unknown, index),
            None => (Decision::Background, 0),
        },
    };
    let account = |index: usize| match candidates[index].within {
        Some(within) => {
            format!(
                "{} is within {} in {:.1}% of such requests",
                models[index],
                written(threshold_ms),
                within * 100.0
            )
        }
        None => format!(
            "{} has had under {MIN_N_FOR_ESTIMATE} such requests",
            models[index]
        ),
    };
    let (own, target_percent) = (account(chosen), rounded(target * 100.0));
    let reason = match decision {
        Decision::Preferred => format!("{own}, and the target is {target_percent}%."),
        Decision::Fallback => format!(
            "{}, and the target is {target_percent}%. {own}.",
            account(0)
        ),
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
        threshold_ms,
        target,
        candidates,
    }
}
