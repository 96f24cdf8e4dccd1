//! The scope and the conclusion of a diagnosis, in sentences.

use super::cases::{Case, Trouble};
use super::findings::Diagnosis;
use super::incidence::Incidence;
use super::problem::Problem;
use crate::model::metric::{Metric, Reading};
use crate::model::number::format_decimal;
use crate::model::time::{format_duration, format_timestamp};
use crate::model::waterfall::segments::UNEXPLAINED;
use crate::stats::count::Count;
use crate::stats::sample::Sample;

pub const TOO_FEW: &str = "There are too few requests, or too few slow ones, to blame anything.";

pub fn percent(share: f64) -> String {
    let decimals = if share < 0.1 { 1 } else { 0 };
    format_decimal(share * 100.0, decimals) + "%"
}

/// The counts and the percentiles. `row_count` includes the requests that could not be judged.
pub fn figures(diagnosis: &Diagnosis, metric: Metric, cases: &[Case], row_count: usize) -> String {
    let mut text = format!(
        "n {}, errors {}, gave up {}, missing {}.",
        diagnosis.n,
        diagnosis.errors,
        diagnosis.gave_up,
        row_count - cases.len()
    );
    if metric.is_time()
        && let Some(percentiles) = percentiles(cases)
    {
        text += &format!(" {percentiles}.");
    }
    let mut slow = Incidence::default();
    for case in cases {
        if let Some(is_slow) = case.has(Trouble::Slow) {
            slow.add(is_slow, case.weight);
        }
    }
    if let Some(budget_ms) = diagnosis.budget_ms
        && slow.records > 0.0
    {
        text += &format!(
            " {} are over {}.",
            percent(slow.share()),
            format_duration(budget_ms)
        );
    }
    if let Some(share) = diagnosis.sampled {
        text += &format!(
            " These are of a sample of {:.2}% of the requests.",
            share * 100.0
        );
    }
    text
}

fn percentiles(cases: &[Case]) -> Option<String> {
    let mut values = Vec::new();
    let mut censored = Vec::new();
    let mut count = Count::default();
    for case in cases {
        match case.observation.reading {
            Reading::Counted => values.push((case.ms, case.weight)),
            Reading::Censored => censored.push((case.ms, case.weight)),
            _ => continue,
        }
        count.merge(Count::of(1, case.weight));
    }
    let sample = Sample::censored(values, censored, count);
    let mut texts = Vec::new();
    for (name, share) in [("p50", 0.5), ("p95", 0.95), ("p99", 0.99)] {
        let bound = if sample.is_lower_bound(share) {
            "at least "
        } else {
            ""
        };
        texts.push(format!(
            "{name} {bound}{}",
            format_duration(sample.percentile(share)?)
        ));
    }
    Some(texts.join(", "))
}

pub fn why_not_judged(metric: Metric, budget_ms: Option<f64>) -> String {
    if !metric.is_time() {
        "Only a duration can be diagnosed.".into()
    } else if budget_ms.is_none() {
        format!("{metric} has no threshold of its own. Give it one, with budget-ms or an SLO.")
    } else {
        TOO_FEW.into()
    }
}

pub fn healthy(failed: &Problem, left_early: &Problem) -> String {
    let mut text = String::from("Healthy: under 1% of the requests are slow.");
    for (problem, what) in [
        (failed, "failed"),
        (left_early, "were given up within the budget"),
    ] {
        if problem.has_enough() {
            text += &format!(
                " {} {what}, which is too little to blame anything.",
                percent(problem.share())
            );
        }
    }
    text
}

/// `dominant` is the segment of the slow requests.
pub fn conclusion(problems: &[Problem], dominant: Option<&str>) -> String {
    let mut sentences = Vec::new();
    for problem in problems {
        let share = percent(problem.share());
        sentences.push(match (problem.trouble, dominant) {
            (Trouble::Failed, _) => format!("{share} of the requests fail."),
            (Trouble::LeftEarly, _) => {
                format!("{share} of the requests are given up before they are slow.")
            }
            (_, Some(UNEXPLAINED)) => {
                "Slow requests lose their time where nothing measures it.".into()
            }
            (_, Some(segment)) => format!("Slow requests lose their time in {segment}."),
            (_, None) => "Too many requests are slow.".into(),
        });
        let labels = problem.labels.iter();
        let places: Vec<_> = labels
            .map(|it| format!("{} {}", it.dimension, it.value))
            .collect();
        sentences.push(if places.is_empty() {
            "No label stands out.".into()
        } else {
            format!("They gather at {}.", places.join(", then "))
        });
        let Some(onset) = &problem.onset else {
            continue;
        };
        let ended = onset
            .ended
            .map(|ms| format!(", and ended at {}", format_timestamp(ms)));
        sentences.push(format!(
            "It began at {}{}.",
            format_timestamp(onset.time),
            ended.unwrap_or_default()
        ));
        if let Some(new) = &onset.new {
            sentences.push(format!(
                "New since then is {} {}.",
                new.dimension, new.value
            ));
        }
    }
    sentences.join(" ")
}
