//! Which candidate keeps a surface's promise. The wait decides, and cost only breaks ties.

use firstink_core::Field;
use serde::{Deserialize, Serialize};

use super::{Estimate, MIN_N, Routing};
use crate::limit::Limit;
use crate::request::View;
use crate::sample::rounded;
use crate::slo::USUAL_TARGET;
use crate::time::written;
use crate::{InvalidQuery, Metric, Query, Slo};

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

/// The threshold and the target, if there are candidates to hold to them.
pub fn promise(query: &Query, slo: Option<&Slo>) -> Result<Option<[f64; 2]>, InvalidQuery> {
    if query.routing.candidates.is_empty() {
        return Ok(None);
    }
    let threshold_ms = query
        .budget_ms
        .or(slo.map(|slo| slo.threshold_ms))
        .ok_or_else(|| {
            InvalidQuery(
                "to choose among candidates, give a surface that has an SLO, or budget-ms".into(),
            )
        })?;
    Ok(Some([
        threshold_ms,
        slo.map_or(USUAL_TARGET, |slo| slo.target),
    ]))
}

pub fn decide(
    routing: &Routing,
    metric: Metric,
    [threshold_ms, target]: [f64; 2],
    alike: &[View],
) -> Route {
    let cost = |model: &String| routing.costs.get(model).copied().unwrap_or(f64::INFINITY);
    let mut ranks = routing.candidates.clone();
    ranks
        .iter_mut()
        .for_each(|equals| equals.sort_by(|a, b| cost(a).total_cmp(&cost(b))));
    let (models, first_choices) = (ranks.concat(), ranks[0].len());
    let candidate = |model: &String| {
        let own: Vec<_> = alike
            .iter()
            .copied()
            .filter(|view| view.text(Field::Model) == Some(model))
            .collect();
        let tally = Limit::at_most(metric, threshold_ms).tally(own.iter().copied());
        let within = tally
            .share()
            .filter(|_| tally.n >= MIN_N)
            .map(|share| rounded(1.0 - share));
        let estimate = Estimate::of(routing.labels(model, &own), metric, &own);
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
        None => format!("{} has had under {MIN_N} such requests", models[index]),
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
