//! What a diagnosis has found, in sentences.

use firstink_core::Field;

use super::cases::{Case, Trouble, total_weight};
use super::excess::Excess;
use super::onset::Onset;
use super::problem::Problem;
use super::prose::percent;
use super::shapes::Shape;
use super::waits::SortedWaits;
use crate::model::cells::Cells;
use crate::model::column::Column;
use crate::model::time::{format_duration, format_timestamp};
use crate::table::label_counts::LabelCounts;

/// A sign is reported if this share of the slow requests has it, and it is at most half as common
/// among the others.
const MIN_SIGN_SHARE: f64 = 0.25;

const SIGNS: [(Field, &str); 3] = [
    (Field::Buffered, "arrived buffered"),
    (Field::Retries, "were retried"),
    (Field::Timeouts, "met a time-out"),
];

/// The evidence that only slowness has: shapes, a segment, and signs in the records.
pub fn of_slowness(
    waits: &SortedWaits,
    shapes: &[(Shape, String)],
    excess: Option<&Excess>,
) -> Vec<String> {
    let mut lines: Vec<_> = shapes.iter().map(|(_, line)| line.clone()).collect();
    lines.extend(excess.map(of_excess));
    let given_up = share_of(waits.slow(), &|case| {
        case.observation.ending.was_left_waiting()
    });
    if given_up > 0.0 {
        lines.push(format!(
            "In {} of the slow requests, the person gave up before any text.",
            percent(given_up)
        ));
    }
    for (field, what) in SIGNS {
        let column = Column::Field(field);
        let has =
            |case: &Case| case.row.str(&column).is_some() || case.row.number(&column) > Some(0.0);
        let when_slow = share_of(waits.slow(), &has);
        if when_slow >= MIN_SIGN_SHARE && when_slow >= 2.0 * share_of(waits.fast(), &has) {
            lines.push(format!(
                "{} of the slow requests {what}.",
                percent(when_slow)
            ));
        }
    }
    lines
}

fn share_of(cases: &[Case], test: &dyn Fn(&Case) -> bool) -> f64 {
    let passing = cases.iter().filter(|case| test(case));
    passing.map(|case| case.weight).sum::<f64>() / total_weight(cases).max(1.0)
}

fn of_excess(excess: &Excess) -> String {
    let segment = &excess.segment;
    let slow = format_duration(excess.slow_ms);
    let share = percent(excess.share);
    match excess.usual_ms.map(format_duration) {
        Some(usual) => format!(
            "{segment} takes {slow} in slow requests and {usual} in the others: {share} of the excess."
        ),
        None => format!(
            "{segment} takes {slow} in slow requests: {share} of their time. There are no healthy ones to compare with."
        ),
    }
}

/// The evidence that any trouble has: its labels and its onset.
pub fn of_problem(problem: &Problem, cases: &[Case]) -> Vec<String> {
    let mut lines = Vec::new();
    if problem.trouble == Trouble::Failed {
        lines.extend(most_common_error(cases));
    }
    for label in &problem.labels {
        lines.push(format!(
            "With {} {}, {} {}; elsewhere {}.",
            label.dimension,
            label.value,
            percent(label.slow_within),
            predicate(problem.trouble),
            percent(label.slow_elsewhere)
        ));
    }
    lines.extend(problem.onset.as_ref().map(of_onset));
    lines
}

fn predicate(trouble: Trouble) -> &'static str {
    match trouble {
        Trouble::Slow => "are slow",
        Trouble::Failed => "fail",
        Trouble::LeftEarly => "are given up within the budget",
    }
}

fn of_onset(onset: &Onset) -> String {
    let until = onset
        .ended
        .map(|ms| format!(" to {}", format_timestamp(ms)));
    format!(
        "From {}{}, {} {}; before that {}.",
        format_timestamp(onset.time),
        until.unwrap_or(" on".into()),
        percent(onset.share_since),
        predicate(onset.trouble),
        percent(onset.share_before)
    )
}

fn most_common_error(cases: &[Case]) -> Option<String> {
    let mut counts = LabelCounts::default();
    let mut failed = 0;
    for case in cases
        .iter()
        .filter(|it| it.trouble == Some(Trouble::Failed))
    {
        let mut kind = format!("outcome {}", case.observation.ending.outcome.name());
        for field in [Field::Status, Field::ErrorType] {
            if let Some(value) = case.row.label(&Column::Field(field)) {
                kind += &format!(", {} {value}", field.name());
            }
        }
        counts.add(&kind, 1);
        failed += 1;
    }
    let (kind, count) = counts.sorted(1).pop()?;
    Some(format!("{count} of the {failed} failures have {kind}."))
}
