//! The verdict in plain words.

use firstink_analysis::dashboard::{Arm, ArmVerdict, Experiment, Finding};
use leptos::prelude::*;

use crate::parts::{card_with, hint, paragraph, span};
use crate::words::{percent, points, thousands};

const METHOD: &str = "You may look as often as you like. The test is sequential: over all looks, it names a false winner in at most one experiment of twenty.";

pub fn verdict(found: &Experiment, warnings: Vec<AnyView>) -> AnyView {
    let base = &found.arms[0];
    let findings: Vec<_> = found
        .arms
        .iter()
        .filter_map(|arm| Some((arm, arm.finding.as_ref()?)))
        .collect();
    let (badge, conclusion) = match conclusion(base, &findings) {
        Conclusion::Open(words) => (span("standing", "Open"), words),
        Conclusion::Decided(words) => (span("standing good", "Decided"), words),
    };
    let is_doubtful = found.is_uneven || found.overlap.is_some() || found.experiments.len() > 1;
    let badge = if is_doubtful {
        span("standing bad", "In doubt")
    } else {
        badge
    };
    let all_answers = found.arms.iter().map(|arm| arm.answers).sum();
    let mut content = vec![paragraph("conclusion", &conclusion)];
    for (arm, finding) in findings {
        content.push(paragraph(
            "against",
            &against_base(arm, base, finding, all_answers),
        ));
    }
    content.extend(warnings);
    content.push(hint(METHOD));
    card_with("experiment", "Verdict", badge, content)
}

/// Whether the experiment is decided, with the sentence that says so.
enum Conclusion {
    Open(String),
    Decided(String),
}

fn conclusion(base: &Arm, findings: &[(&Arm, &Finding)]) -> Conclusion {
    let variants_with = |verdict: ArmVerdict| {
        let arms = findings
            .iter()
            .filter(|(_, finding)| finding.verdict == verdict);
        Vec::from_iter(arms.map(|(arm, _)| arm.variant.as_str()))
    };
    let better = variants_with(ArmVerdict::Better);
    let worse = variants_with(ArmVerdict::Worse);
    let alike = variants_with(ArmVerdict::Alike);
    let base = &base.variant;
    if findings.is_empty() {
        return Conclusion::Open(format!(
            "Only {base} has answers so far, so there is nothing to compare."
        ));
    }
    if !better.is_empty() {
        let verb = if better.len() == 1 { "keeps" } else { "keep" };
        let winners = better.join(" and ");
        return Conclusion::Decided(format!("{winners} {verb} more people than {base}."));
    }
    if worse.len() == findings.len() {
        let losers = worse.join(" and ");
        return Conclusion::Decided(format!("{base} keeps more people than {losers}."));
    }
    if worse.len() + alike.len() == findings.len() {
        return Conclusion::Decided(format!("No design keeps clearly more people than {base}."));
    }
    Conclusion::Open("It is too early to name a winner.".into())
}

fn against_base(arm: &Arm, base: &Arm, finding: &Finding, all_answers: usize) -> String {
    let rates = format!(
        "With {}, {} give up, against {} with {}: {} points ({} to {}).",
        arm.variant,
        percent(arm.figures.gave_up_rate),
        percent(base.figures.gave_up_rate),
        base.variant,
        points(finding.difference),
        points(finding.low),
        points(finding.high)
    );
    let meaning = match finding.verdict {
        ArmVerdict::Better | ArmVerdict::Worse => "That is more than chance.".into(),
        ArmVerdict::Alike => "They are within one point of each other.".into(),
        ArmVerdict::Open { growth } => format!(
            "If the difference stays as it is, a verdict needs about {} more answers, over all arms.",
            thousands(roughly((growth - 1.0) * all_answers as f64))
        ),
    };
    format!("{rates} {meaning}")
}

/// Rounds up to two significant digits.
fn roughly(count: f64) -> usize {
    let digits = (count as usize).max(10).ilog10() + 1;
    let step = 10_usize.pow(digits - 2);
    (count.ceil() as usize).next_multiple_of(step)
}
