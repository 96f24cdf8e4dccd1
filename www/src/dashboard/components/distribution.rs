use firstink_analysis::overview::{Group, Overview};
use leptos::prelude::*;

use super::{card, hint};
use crate::dashboard::scales::{LogScale, columns};
use crate::dashboard::words::{Unit, group_name, slow_end};

/// One histogram for each group, on one logarithmic axis.
pub fn distribution(overview: &Overview) -> AnyView {
    let [low, .., high] = overview.bins[..] else {
        return card(
            "distribution",
            "Distribution",
            [hint("No request has this figure at this vantage point.")],
        );
    };
    let (unit, scale) = (Unit::of(&overview.metric), LogScale { low, high });
    let slow = slow_end(&overview.metric);
    let mut drawn: Vec<_> = overview
        .groups
        .iter()
        .filter(|group| !group.shares.is_empty())
        .collect();
    if drawn.is_empty() {
        drawn.push(&overview.all);
    }
    let histogram = |(index, group): (usize, &Group)| {
        let mark = |(name, value): (&'static str, Option<f64>)| {
            Some(view! { <b class=name style=format!("left:{:.1}%", scale.percent(value?))></b> })
        };
        view! {
            <div class="histogram" data-series=index>
                <svg viewBox="0 0 100 100" preserveAspectRatio="none">
                    <path d=columns(&group.shares, group.shares.iter().copied().fold(0.0, f64::max) * 1.15) />
                </svg>
                {[("p50", group.figures.p50), ("p95", group.figures.percentile(slow))].map(mark)}
                <span>{group_name(&group.key)}</span>
            </div>
        }
    };
    let tick = |value: f64| view! { <span style=format!("left:{:.1}%", scale.percent(value))>{unit.short(value)}</span> };
    let chart = view! {
        <div class="histograms" role="img" aria-label=format!("Values from {} to {}", unit.write(Some(low)), unit.write(Some(high)))>
            {drawn.into_iter().enumerate().map(histogram).collect_view()}
            <div class="axis">{scale.ticks().into_iter().map(tick).collect_view()}</div>
        </div>
        <div class="legend"><span><b class="p50"></b>"p50"</span><span><b class="p95"></b>{slow}</span></div>
    };
    card("distribution", "Distribution", [chart.into_any()])
}
