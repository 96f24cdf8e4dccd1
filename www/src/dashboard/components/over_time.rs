use firstink_analysis::Figures;
use firstink_analysis::overview::Overview;
use leptos::prelude::*;

use crate::dashboard::address::Address;
use crate::dashboard::scales::{columns, line, ticks_to};
use crate::dashboard::words::{Unit, group_name, moment, slow_end};

/// Percentiles over time, above the number of requests. With groups, one percentile of each.
pub fn over_time(overview: &Overview, address: &Address) -> AnyView {
    let (unit, [from_ms, step_ms], steps) = (
        Unit::of(&overview.metric),
        overview.steps,
        &overview.all.series,
    );
    let slow = slow_end(&overview.metric);
    let is_slow_end = address.get("line") == "p95";
    let values = |series: &[Figures], is_slow_end: bool| {
        series
            .iter()
            .map(|step| step.percentile(if is_slow_end { slow } else { "p50" }))
            .collect::<Vec<_>>()
    };
    let drawn = overview
        .groups
        .iter()
        .filter(|group| !group.series.is_empty());
    let mut lines: Vec<_> = drawn
        .map(|group| (group_name(&group.key), values(&group.series, is_slow_end)))
        .collect();
    let switch = (!lines.is_empty()).then(|| {
        let link = |(name, value): (&'static str, &str)| {
            view! { <a href=address.clone().with("line", value).href() aria-current=(is_slow_end != value.is_empty()).then_some("true")>{name}</a> }
        };
        view! { <span class="switch">{[("p50", ""), (slow, "p95")].map(link)}</span> }
    });
    if lines.is_empty() {
        lines = vec![
            ("p50".into(), values(steps, false)),
            (slow.into(), values(steps, true)),
        ];
    }
    let ticks = ticks_to(
        lines
            .iter()
            .flat_map(|(_, values)| values)
            .flatten()
            .copied()
            .fold(0.0, f64::max),
    );
    let top = ticks[ticks.len() - 1];
    let paths = lines.iter().enumerate().map(|(index, (_, values))| {
        let [line, dots] = line(values, top);
        view! { <g data-series=index><path class="line" d=line /><path class="dots" d=dots /></g> }
    });
    let counts =
        |of: fn(&Figures) -> usize| steps.iter().map(|step| of(step) as f64).collect::<Vec<_>>();
    let layers = [
        counts(|it| it.n + it.missing + it.gave_up + it.errors),
        counts(|it| it.gave_up + it.errors),
        counts(|it| it.errors),
    ];
    let busiest = layers[0].iter().copied().fold(1.0, f64::max);
    let time = |index: usize| moment(from_ms + index as f64 * step_ms, step_ms);
    let column = |(index, step): (usize, &Figures)| {
        let figures: String = lines
            .iter()
            .map(|(name, values)| format!("\n{name}: {}", unit.write(values[index])))
            .collect();
        view! { <i title=format!("{}{figures}\nn {}, errors {}, gave up {}", time(index), step.n, step.errors, step.gave_up)></i> }
    };
    let times = (0..steps.len())
        .step_by(steps.len().div_ceil(4).max(1))
        .filter(|index| *index == 0 || index * 100 < steps.len() * 82);
    view! {
        <section class="card over-time">
            <header><h2>"Over time"</h2>{switch}</header>
            <div class="chart" role="img" aria-label=format!("Percentiles from {} to {}", time(0), time(steps.len()))>
                <div class="plot">
                    {ticks.iter().map(|tick| view! { <b style=format!("bottom:{:.1}%", tick * 100.0 / top)><span>{unit.short(*tick)}</span></b> }).collect_view()}
                    <svg viewBox="0 0 100 100" preserveAspectRatio="none">{paths.collect_view()}</svg>
                </div>
                <div class="plot counts">
                    <b style="bottom:50%"><span>{count_label(busiest as usize)}</span></b>
                    <svg viewBox="0 0 100 100" preserveAspectRatio="none">
                        {["requests", "gave-up", "errors"].into_iter().zip(&layers).map(|(class, counts)| view! { <path class=class d=columns(counts, busiest) /> }).collect_view()}
                    </svg>
                </div>
                <div class="axis">
                    {times.map(|index| view! { <span style=format!("left:{}%", index * 100 / steps.len())>{time(index)}</span> }).collect_view()}
                </div>
                <div class="columns">{steps.iter().enumerate().map(column).collect_view()}</div>
            </div>
            <div class="legend">
                {lines.iter().enumerate().map(|(index, (name, _))| view! { <span><i data-series=index></i>{name.clone()}</span> }).collect_view()}
                <span><i class="requests"></i>"Requests"</span>
                <span><i class="gave-up"></i>"Gave up"</span>
                <span><i class="errors"></i>"Errors"</span>
            </div>
        </section>
    }
    .into_any()
}

/// Short enough for the margin of the chart.
fn count_label(most: usize) -> String {
    match most {
        ..10_000 => format!("n ≤ {most}"),
        _ => format!("n ≤ {}k", most.div_ceil(1000)),
    }
}
