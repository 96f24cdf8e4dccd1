//! The diagnosis of the requests that are held to one threshold.

use super::cases::{Case, SampledRows, Trouble};
use super::findings::{Diagnosis, Verdict};
use super::problem::{MIN_N, Problem};
use super::shapes::{self, Shape};
use super::waits::{SortedWaits, percentile};
use super::{advice, evidence, excess, prose};
use crate::model::error::QueryError;
use crate::model::metric::Reading;
use crate::queries::limit::Limit;
use crate::queries::scope::Scope;
use crate::stats::sample::rounded;
use crate::stats::sorting::Sorting;

/// Chance stays below this many standard deviations in 95% of cases.
const LIKELY: f64 = 1.645;
/// Chance nearly always stays below this many standard deviations.
const CERTAIN: f64 = 3.0;
/// Slow requests are far too late to be chance if their median is this many times the budget.
const FAR_OVER_BUDGET: f64 = 3.0;

/// What was known before the requests were looked at.
#[derive(Clone, Copy, PartialEq)]
pub enum Suspicion {
    None,
    /// Their SLO is burning, so the most common kind of breach is a problem, however small its share.
    Burning,
}

pub struct Examination {
    /// Its `scope` does not yet say which surface and metric were judged.
    pub diagnosis: Diagnosis,
    /// How many requests were judged.
    pub judged: usize,
    /// The share of the worst problem, or else of the slow requests.
    pub share: f64,
}

/// Diagnoses the requests of one scope. Without a budget, they are only counted.
pub fn examine(
    scope: &Scope,
    budget_ms: Option<f64>,
    suspicion: Suspicion,
) -> Result<Examination, QueryError> {
    let sampled = SampledRows::from(scope)?;
    let cases = sampled.cases(Limit::at_most(scope.metric, budget_ms.unwrap_or(f64::MAX)));
    let count = |test: &dyn Fn(&Case) -> bool| cases.iter().filter(|case| test(case)).count();
    let is_answered = |case: &Case| {
        matches!(case.observation.reading, Reading::Counted | Reading::Unseen)
            && case.trouble != Some(Trouble::Failed)
    };
    let sampled_share = scope.sampled_share();
    let mut diagnosis = Diagnosis {
        metric: Some(scope.metric.to_string()),
        budget_ms,
        sampled: (sampled_share < 1.0).then(|| rounded(sampled_share)),
        n: count(&is_answered),
        slow: count(&|case| is_answered(case) && case.trouble.is_some()),
        errors: count(&|case| case.trouble == Some(Trouble::Failed)),
        ..Diagnosis::default()
    };
    diagnosis.gave_up = cases.len() - diagnosis.n - diagnosis.errors;
    let mut share = 0.0;
    match budget_ms {
        Some(budget_ms) if cases.len() >= MIN_N => {
            share = judge(
                &mut diagnosis,
                scope,
                &sampled,
                &cases,
                budget_ms,
                suspicion,
            );
        }
        _ => diagnosis.conclusion = prose::why_not_judged(scope.metric, budget_ms),
    }
    diagnosis.scope = prose::figures(&diagnosis, scope.metric, &cases, sampled.row_count());
    Ok(Examination {
        diagnosis,
        judged: cases.len(),
        share,
    })
}

/// Fills in the verdict and all that it rests on. Returns the share of [`Examination`].
fn judge(
    diagnosis: &mut Diagnosis,
    scope: &Scope,
    sampled: &SampledRows,
    cases: &[Case],
    budget_ms: f64,
    suspicion: Suspicion,
) -> f64 {
    let [slow, failed, left_early] = Problem::all(cases, sampled);
    let suspect = match suspicion {
        Suspicion::None => None,
        Suspicion::Burning if failed.share() > slow.share() => Some(Trouble::Failed),
        Suspicion::Burning => Some(Trouble::Slow),
    };
    let slow_share = slow.share();
    let is_healthy = suspect.is_none() && !slow.is_above_usual(0.0);
    let healthy_conclusion = prose::healthy(&failed, &left_early);

    let mut problems = Vec::new();
    let mut slowness_evidence = Vec::new();
    if let Some(slowness) = confirm_slowness(slow, scope, cases, budget_ms, suspect) {
        diagnosis.shapes = slowness.shapes;
        diagnosis.dominant = slowness.dominant;
        slowness_evidence = slowness.evidence;
        problems.push(slowness.problem);
    }
    for other in [failed, left_early] {
        if stands_out(&other, suspect) {
            problems.push(other);
        }
    }
    problems.order_by(|a, b| b.share().total_cmp(&a.share()));

    let Some(worst) = problems.first() else {
        if is_healthy {
            diagnosis.verdict = Verdict::Healthy;
            diagnosis.conclusion = healthy_conclusion;
        } else {
            diagnosis.conclusion = prose::TOO_FEW.into();
        }
        return slow_share;
    };
    diagnosis.verdict = match worst.trouble {
        Trouble::Slow => Verdict::Slow,
        Trouble::Failed => Verdict::Failing,
        Trouble::LeftEarly => Verdict::GivingUp,
    };
    for problem in &problems {
        if problem.trouble == Trouble::Slow {
            diagnosis.evidence.append(&mut slowness_evidence);
        }
        diagnosis
            .evidence
            .extend(evidence::of_problem(problem, cases));
        diagnosis.concentrated_in.extend(problem.labels.clone());
    }
    diagnosis.onset = problems.iter().find_map(|problem| problem.onset.clone());
    diagnosis.conclusion = prose::conclusion(&problems, diagnosis.dominant.as_deref());
    diagnosis.next_steps = advice::next_steps(diagnosis, &problems);
    worst.share()
}

/// Slowness that is more than chance, and what it looks like.
struct Slowness {
    problem: Problem,
    shapes: Vec<Shape>,
    /// The segment that holds most of the extra time.
    dominant: Option<String>,
    evidence: Vec<String>,
}

/// Returns `None` if the slow requests are too few, or may be chance.
fn confirm_slowness(
    mut slow: Problem,
    scope: &Scope,
    cases: &[Case],
    budget_ms: f64,
    suspect: Option<Trouble>,
) -> Option<Slowness> {
    let is_going_on = slow.acute_onset().is_some_and(|it| it.ended.is_none());
    let is_certain = suspect == Some(Trouble::Slow) || is_going_on;
    let is_worth_a_look = is_certain || slow.is_above_usual(0.0);
    if !slow.has_enough() || !is_worth_a_look {
        return None;
    }
    let waits = SortedWaits::of(cases);
    let shapes = shapes::of(&waits, budget_ms, &slow.labels);
    let has_telling_shape = shapes.iter().any(|(shape, _)| *shape != Shape::LongTail);
    // Healthy traffic is now and then a little over its usual share, with requests that are a little late.
    let is_beyond_chance = slow.is_above_usual(LIKELY)
        || has_telling_shape
        || !slow.labels.is_empty()
        || percentile(waits.slow(), 0.5) > FAR_OVER_BUDGET * budget_ms;
    if !is_certain && !is_beyond_chance {
        return None;
    }
    if shapes.iter().any(|(shape, _)| *shape == Shape::Periodic) {
        // A single one of the many bursts is not an onset.
        slow.onset.take_if(|onset| onset.ended.is_some());
    }
    let excess = excess::of(scope.metric, &waits);
    Some(Slowness {
        problem: slow,
        evidence: evidence::of_slowness(&waits, &shapes, excess.as_ref()),
        shapes: shapes.into_iter().map(|(shape, _)| shape).collect(),
        dominant: excess.map(|excess| excess.segment),
    })
}

/// Whether failures or early give-ups are a problem.
fn stands_out(problem: &Problem, suspect: Option<Trouble>) -> bool {
    let is_unusual = suspect == Some(problem.trouble)
        || problem.is_above_usual(CERTAIN)
        || problem.has_acute_label()
        || problem.acute_onset().is_some();
    problem.has_enough() && is_unusual
}
