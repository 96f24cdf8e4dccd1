use firstink_analysis::Segment;
use firstink_analysis::overview::Overview;
use leptos::prelude::*;

use super::stack::{kind, stack, total_ms};
use super::{card, cells, hint, names, table};
use crate::dashboard::words::meaning;
use crate::words::duration;

/// The mean segments of typical requests beside those of slow ones.
pub fn breakdown(overview: &Overview) -> AnyView {
    let sides = [
        ("Typical", &overview.typical),
        ("Slowest 5%", &overview.slow),
    ];
    let width_ms = total_ms(&overview.typical).max(total_ms(&overview.slow));
    let bars = sides.map(|(name, segments)| view! { <span>{name}</span>{stack(segments, width_ms)}<b>{duration(Some(total_ms(segments)))}</b> });
    let only_slow = overview.slow.iter().filter(|slow| {
        overview
            .typical
            .iter()
            .all(|typical| typical.name != slow.name)
    });
    let row = |segment: &Segment| {
        let ms = sides.map(|(_, segments)| {
            segments
                .iter()
                .find(|other| other.name == segment.name)
                .map(|found| found.ms)
        });
        let name = view! { <th scope="row" title=meaning(&segment.name)><i data-segment=kind(segment)></i>{segment.name.clone()}</th> };
        view! { <tr>{name}{cells(ms.map(duration))}</tr> }.into_any()
    };
    let rows = overview.typical.iter().chain(only_slow).map(row);
    let content = [
        view! { <div class="stacks">{bars}</div> }.into_any(),
        table(
            "Segments",
            names(&["Segment", sides[0].0, sides[1].0]),
            rows,
        ),
        hint("Means. Typical is the middle half of the requests."),
    ];
    card("breakdown", "Where the wait goes", content)
}
