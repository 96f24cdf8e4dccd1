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
    let (gap, step) = advice(found);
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

/// What is lacking, and what to do about it.
fn advice(found: &Sources) -> (String, String) {
    let outermost = &found.sources[0].joined;
    if outermost.point.vantage != Vantage::Browser {
        let step = "Put the script tag in your page, or run the edge with --inject.";
        return (
            "No browser reports, so what people wait for is not measured.".into(),
            step.into(),
        );
    }
    let lacks_id = |(cause, _): &(&Unjoined, &usize)| {
        matches!(
            cause,
            Unjoined::NoId | Unjoined::HiddenId | Unjoined::SharedId
        )
    };
    let worst = outermost
        .unjoined
        .iter()
        .filter(lacks_id)
        .max_by_key(|(_, count)| **count);
    if let Some((cause, &count)) = worst
        && found.sources.len() > 1
        && 2 * count > outermost.records
    {
        let gap = format!(
            "Most records of the {} join no other.",
            point_name(&outermost.point)
        );
        return (
            gap,
            format!("There are {} {}", thousands(count), cause.explain()),
        );
    }
    let wait_ms = total_ms(&found.segments);
    let splittable = found
        .segments
        .iter()
        .filter_map(|it| Some((it, source_for(it)?)));
    match splittable.max_by(|a, b| a.0.ms.total_cmp(&b.0.ms)) {
        Some((segment, step)) if segment.ms >= MIN_SHARE * wait_ms && wait_ms > 0.0 => {
            let share = percent(Some(segment.ms / wait_ms));
            (
                format!(
                    "{share} of the wait is in {}, which no source splits further.",
                    segment.name
                ),
                step.into(),
            )
        }
        _ => (
            "These sources explain the wait.".into(),
            "There is nothing to add.".into(),
        ),
    }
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
