//! A wait in its segments.

use firstink_analysis::Segment;
use leptos::prelude::*;

use crate::words::{duration, segment_meaning};

/// The part of a segment's name before any colon. It gives the segment its colour.
pub fn kind(segment: &Segment) -> String {
    segment.name.split(':').next().unwrap_or_default().into()
}

/// A segment's colour and name.
pub fn segment_name(segment: &Segment) -> AnyView {
    view! { <span title=segment_meaning(&segment.name)><i class="swatch" data-segment=kind(segment)></i>{segment.name.clone()}</span> }.into_any()
}

pub fn total_ms(segments: &[Segment]) -> f64 {
    segments.iter().map(|segment| segment.ms).sum()
}

/// Segments end to end, in a lane that stands for `width_ms`.
pub fn stack(segments: &[Segment], width_ms: f64) -> AnyView {
    let describe = |segment: &Segment| format!("{} {}", segment.name, duration(Some(segment.ms)));
    let part = |segment: &Segment| {
        let percent = segment.ms * 100.0 / width_ms.max(0.1);
        view! { <i data-segment=kind(segment) title=describe(segment) style=format!("width:{percent:.2}%")></i> }
    };
    let label = format!(
        "Segments: {}",
        segments.iter().map(describe).collect::<Vec<_>>().join(", ")
    );
    view! { <div class="stack" role="img" aria-label=label>{segments.iter().map(part).collect_view()}</div> }.into_any()
}
