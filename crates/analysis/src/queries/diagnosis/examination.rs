//! The diagnosis of the requests that are held to one threshold.

use super::cases::{Case, Drawn, Trouble};
use super::findings::{Diagnosis, Verdict};
use super::problem::{MIN_N, Problem};
use super::shapes::{self, Shape};
use super::waits::{Waits, at};
use super::{advice, evidence, excess, prose};
use crate::model::error::QueryError;
use crate::model::metric::Reading;
use crate::queries::limit::Limit;
use crate::queries::scope::Scope;
use crate::stats::sample::rounded;
use crate::stats::sorting::Sorting;

/// Chance stays within the first many standard deviations in 95% of cases, and nearly always within the second.
const LIKELY: f64 = 1.645;
const CERTAIN: f64 = 3.0;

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

/// Without a budget the requests are only counted.
pub fn examine(
    scope: &Scope,
    budget_ms: Option<f64>,
    suspicion: Suspicion,
) -> Result<Examination, QueryError> {
    let drawn = Drawn::from(scope)?;
    let cases = drawn.cases(Limit::at_most(scope.metric, budget_ms.unwrap_or(f64::MAX)));
    let count = |test: &dyn Fn(&Case) -> bool| cases.iter().filter(|case| test(case)).count();
    let is_answered = |case: &Case| {
        matches!(case.seen.reading, Reading::Counted | Reading::Unseen)
            && case.trouble != Some(Trouble::Failed)
    };
    let sampled = scope.sampled_share();
    let mut diagnosis = Diagnosis {
        metric: Some(scope.metric.to_string()),
        budget_ms,
        sampled: (sampled < 1.0).then(|| rounded(sampled)),
        n: count(&is_answered),
        slow: count(&|case| is_answered(case) && case.trouble.is_some()),
        errors: count(&|case| case.trouble == Some(Trouble::Failed)),
        ..Diagnosis::default()
    };
    diagnosis.gave_up = cases.len() - diagnosis.n - diagnosis.errors;
    let mut share = 0.0;
    match budget_ms {
        Some(budget_ms) if cases.len() >= MIN_N => {
            share = judge(&mut diagnosis, scope, &drawn, &cases, budget_ms, suspicion);
        }
        _ => diagnosis.conclusion = prose::why_not_judged(scope.metric, budget_ms),
    }
    diagnosis.scope = prose::figures(&diagnosis, scope.metric, &cases, drawn.row_count());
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
    drawn: &Drawn,
    cases: &[Case],
    budget_ms: f64,
    suspicion: Suspicion,
) -> f64 {
    let [mut slow, failed, left_early] = Problem::all(cases, drawn);
    let suspect = match suspicion {
        Suspicion::None => None,
        Suspicion::Burning if failed.share() > slow.share() => Some(Trouble::Failed),
        Suspicion::Burning => Some(Trouble::Slow),
    };
    let slow_share = slow.share();
    let is_healthy = suspect.is_none() && !slow.is_above_usual(0.0);
    let healthy = prose::healthy(&failed, &left_early);

    let mut problems = Vec::new();
    let mut of_slowness = Vec::new();
    let is_going_on = slow.acute_onset().is_some_and(|it| it.ended.is_none());
    let is_certain = suspect == Some(Trouble::Slow) || is_going_on;
    if slow.has_enough() && (is_certain || slow.is_above_usual(0.0)) {
        let waits = Waits::of(cases);
        let shapes = shapes::of(&waits, budget_ms, &slow.labels);
        let has = |wanted: &dyn Fn(Shape) -> bool| shapes.iter().any(|(shape, _)| wanted(*shape));
        // Healthy traffic is now and then a little over its usual share, with requests that are a little late.
        let is_beyond_chance = slow.is_above_usual(LIKELY)
            || has(&|shape| shape != Shape::LongTail)
            || !slow.labels.is_empty()
            || at(waits.slow(), 0.5) > 3.0 * budget_ms;
        if is_certain || is_beyond_chance {
            if has(&|shape| shape == Shape::Periodic) {
                // One of its many bursts is no onset.
                slow.onset.take_if(|onset| onset.ended.is_some());
            }
            let excess = excess::of(scope.metric, &waits);
            of_slowness = evidence::of_slowness(&waits, &shapes, excess.as_ref());
            diagnosis.shapes = shapes.into_iter().map(|(shape, _)| shape).collect();
            diagnosis.dominant = excess.map(|excess| excess.segment);
            problems.push(slow);
        }
    }
    for other in [failed, left_early] {
        let stands_out = suspect == Some(other.trouble)
            || other.is_above_usual(CERTAIN)
            || other.has_acute_label()
            || other.acute_onset().is_some();
        if other.has_enough() && stands_out {
            problems.push(other);
        }
    }
    problems.order_by(|a, b| b.share().total_cmp(&a.share()));

    let Some(worst) = problems.first() else {
        if is_healthy {
            diagnosis.verdict = Verdict::Healthy;
            diagnosis.conclusion = healthy;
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
            diagnosis.evidence.append(&mut of_slowness);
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
