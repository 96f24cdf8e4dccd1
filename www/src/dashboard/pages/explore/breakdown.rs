//! The mean segments of typical requests beside those of slow ones.

use firstink_analysis::Segment;
use firstink_analysis::dashboard::Exploration;
use leptos::prelude::*;

use crate::parts::stack::{segment_name, stack, total_ms};
use crate::parts::table::{Cell, Table};
use crate::parts::{block, card, hint, span};
use crate::words::duration;

const TYPICAL: &str = "Typical";
const SLOW: &str = "Slowest 5%";

pub fn breakdown(found: &Exploration) -> AnyView {
    let Exploration { typical, slow, .. } = found;
    let sides = [(TYPICAL, typical), (SLOW, slow)];
    let width_ms = total_ms(typical).max(total_ms(slow));
    let mut bars = Vec::new();
    for (name, segments) in sides {
        bars.push(span("", name));
        bars.push(stack(segments, width_ms));
        bars.push(span("total", &duration(Some(total_ms(segments)))));
    }
    let ms_of = |segments: &[Segment], name: &str| {
        segments.iter().find(|it| it.name == name).map(|it| it.ms)
    };
    let only_slow = slow.iter().filter(|it| ms_of(typical, &it.name).is_none());
    let mut table = Table::new("Segments", &["Segment", TYPICAL, SLOW]);
    for segment in typical.iter().chain(only_slow) {
        let cells =
            sides.map(|(_, segments)| Cell::number(duration(ms_of(segments, &segment.name))));
        table.add("", segment_name(segment), cells.into());
    }
    let remark = hint("Means. Typical is the middle half of the requests.");
    card(
        "breakdown",
        "Where the wait goes",
        vec![block("stacks", bars), table.finish(), remark],
    )
}
