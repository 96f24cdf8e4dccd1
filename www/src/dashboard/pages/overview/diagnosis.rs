//! The conclusion, with a link for each thing that it names.

use firstink_analysis::{Diagnosis, Onset, Trouble, Verdict};
use leptos::prelude::*;

use crate::address::{Address, Page};
use crate::parts::{block, bullets, card_with, hint, label_link, link, paragraph, span};
use crate::time::{DAY_MS, MINUTE_MS, iso, moment};

pub fn diagnosis(found: &Diagnosis, address: &Address) -> AnyView {
    let first_end = found
        .conclusion
        .find(". ")
        .map_or(found.conclusion.len(), |index| index + 1);
    let (first_sentence, rest) = found.conclusion.split_at(first_end);
    let mut finding = vec![paragraph("conclusion", first_sentence), paragraph("", rest)];
    if let Some(onset) = &found.onset {
        finding.push(block("fact onset", onset_fact(onset, address)));
    }
    let causes = causes(found);
    if !causes.is_empty() {
        let mut fact = vec![span("term", "Where")];
        fact.extend(
            causes
                .iter()
                .map(|(label, value)| label_link(address, label, value)),
        );
        finding.push(block("fact causes", fact));
    }
    if found.verdict.is_bad() {
        let list = link(
            "button primary affected",
            &affected(found, address),
            "Show these requests",
        );
        finding.push(block("actions", vec![list]));
    }
    let mut reasons = Vec::new();
    for (title, lines) in [
        ("Evidence", &found.evidence),
        ("Next steps", &found.next_steps),
    ] {
        if !lines.is_empty() {
            reasons.push(view! { <h3>{title}</h3> }.into_any());
            reasons.push(bullets(lines));
        }
    }
    let sides = vec![block("finding", finding), block("reasons", reasons)];
    let content = vec![block("sides", sides), hint(&found.scope)];
    card_with("diagnosis", "Diagnosis", badge(found.verdict), content)
}

fn badge(verdict: Verdict) -> AnyView {
    match verdict {
        Verdict::Healthy => span("standing good", "Healthy"),
        Verdict::Slow => span("standing bad", "Slow"),
        Verdict::Failing => span("standing bad", "Failing"),
        Verdict::GivingUp => span("standing bad", "People give up"),
        Verdict::Burning => span("standing bad", "Burning"),
        _ => span("standing", "No verdict"),
    }
}

fn onset_fact(onset: &Onset, address: &Address) -> Vec<AnyView> {
    let mut words = format!("{} UTC", moment(onset.time));
    if let Some(ms) = onset.ended {
        words += &format!(", and ended {}", moment(ms));
    }
    let length_ms = onset.ended.unwrap_or_else(js_sys::Date::now) - onset.time;
    let margin_ms = length_ms.clamp(10.0 * MINUTE_MS, DAY_MS);
    let whole_minute = |ms: f64| iso((ms / MINUTE_MS).floor() * MINUTE_MS);
    let until = match onset.ended {
        Some(ms) => whole_minute(ms + margin_ms),
        None => address.get("until").into(),
    };
    let around = address
        .on(Page::Explore)
        .during(&whole_minute(onset.time - margin_ms), &until);
    vec![
        span("term", "Began"),
        span("", &words),
        link("", &around, "Explore around it"),
    ]
}

/// The labels and values that the diagnosis names, without repeats.
fn causes(found: &Diagnosis) -> Vec<(&str, &str)> {
    let mut causes: Vec<_> = found
        .concentrated_in
        .iter()
        .map(|it| (&*it.dimension, &*it.value))
        .collect();
    let new = found.onset.as_ref().and_then(|onset| onset.new.as_ref());
    causes.extend(new.map(|it| (&*it.dimension, &*it.value)));
    let mut seen = Vec::new();
    for cause in causes {
        if !seen.contains(&cause) {
            seen.push(cause);
        }
    }
    seen
}

/// The list of the requests that have the worst trouble, where and when it is strongest.
fn affected(found: &Diagnosis, address: &Address) -> Address {
    let (trouble, show) = match found.verdict {
        Verdict::Failing => (Trouble::Failed, "errors"),
        Verdict::GivingUp => (Trouble::LeftEarly, "gave-up"),
        _ => (Trouble::Slow, ""),
    };
    let mut list = address
        .on(Page::Requests)
        .without(&["sort", "area"])
        .with("show", show);
    if let Some(surface) = &found.surface {
        list = list
            .only("surface", surface)
            .with("metric", found.metric.as_deref().unwrap_or_default());
    }
    // Of two values of one label, the stronger comes first and must be set last.
    for cause in found
        .concentrated_in
        .iter()
        .rev()
        .filter(|it| it.trouble == trouble)
    {
        list = list.only(&cause.dimension, &cause.value);
    }
    if let Some(onset) = found.onset.as_ref().filter(|it| it.trouble == trouble) {
        let until = match onset.ended {
            Some(ms) => iso(ms + 1.0),
            None => address.get("until").into(),
        };
        list = list.during(&iso(onset.time), &until);
    }
    list
}
