//! The one thing to add that would explain most of what is not explained yet.

use firstink_analysis::dashboard::Sources;
use firstink_analysis::{Segment, Unjoined, Vantage};
use leptos::prelude::*;

use crate::parts::stack::{kind, segment_name, stack, total_ms};
use crate::parts::{block, card, hint, paragraph};
use crate::words::{percent, point_name, thousands};

/// A segment with a smaller part of the wait is not worth a new source.
const MIN_SHARE: f64 = 0.15;

pub fn next_step(found: &Sources) -> AnyView {
    let Advice { gap, step } = advice(found);
    let mut content = vec![paragraph("conclusion", &gap), paragraph("step", &step)];
    let wait_ms = total_ms(&found.segments);
    if wait_ms > 0.0 {
        content.push(stack(&found.segments, wait_ms));
        let legend = block("legend", found.segments.iter().map(segment_name).collect());
        content.push(block(
            "caption",
            vec![
                legend,
                hint("The mean wait, as far as these sources can split it."),
            ],
        ));
    }
    card("next-step", "The next step", content)
}

struct Advice {
    /// What is lacking.
    gap: String,
    /// What to do about it.
    step: String,
}

fn advice(found: &Sources) -> Advice {
    if found.sources[0].joined.point.vantage != Vantage::Browser {
        return Advice {
            gap: "No browser reports, so what people wait for is not measured.".into(),
            step: "Put the script tag in your page, or run the edge with --inject.".into(),
        };
    }
    if let Some(advice) = advice_on_joining(found) {
        return advice;
    }
    if let Some(advice) = advice_on_splitting(found) {
        return advice;
    }
    Advice {
        gap: "These sources explain the wait.".into(),
        step: "There is nothing to add.".into(),
    }
}

/// Gives advice if most of the outermost records join no other, for want of a usable id.
fn advice_on_joining(found: &Sources) -> Option<Advice> {
    let outermost = &found.sources[0].joined;
    let (cause, &count) = outermost
        .unjoined
        .iter()
        .filter(|(cause, _)| is_about_id(cause))
        .max_by_key(|(_, count)| **count)?;
    if found.sources.len() < 2 || 2 * count <= outermost.records {
        return None;
    }
    let name = point_name(&outermost.point);
    Some(Advice {
        gap: format!("Most records of the {name} join no other."),
        step: format!("There are {} {}", thousands(count), cause.explain()),
    })
}

fn is_about_id(cause: &Unjoined) -> bool {
    matches!(
        cause,
        Unjoined::NoId | Unjoined::HiddenId | Unjoined::SharedId
    )
}

/// Gives advice if a further source would split a large segment of the wait.
fn advice_on_splitting(found: &Sources) -> Option<Advice> {
    let wait_ms = total_ms(&found.segments);
    let largest = found
        .segments
        .iter()
        .filter(|segment| source_for(segment).is_some())
        .max_by(|a, b| a.ms.total_cmp(&b.ms))?;
    if wait_ms <= 0.0 || largest.ms < MIN_SHARE * wait_ms {
        return None;
    }
    let share = percent(Some(largest.ms / wait_ms));
    let name = &largest.name;
    Some(Advice {
        gap: format!("{share} of the wait is in {name}, which no source splits further."),
        step: source_for(largest)?.into(),
    })
}

/// The source that would split a segment, if there is one.
fn source_for(segment: &Segment) -> Option<&'static str> {
    Some(match kind(segment).as_str() {
        "unexplained" | "transit" => {
            "Send your back end's OpenTelemetry traces to this collector, and give the script tag data-traceparent. Without traces, put firstink edge before the back end."
        }
        "hop" => {
            "Send the traces of what lies behind that edge to this collector, or add an edge before the model server."
        }
        "backend" => "Add spans around what your back end does before the model call.",
        "provider" => {
            "If you run the model yourself, send its server's traces too, for the queue and the prefill. For a hosted model, firstink probe shows what the prompt's length and the cache cost."
        }
        "server" => {
            "Have the model server report its queue and prefill, in a span or in Server-Timing."
        }
        _ => return None,
    })
}
