use firstink_analysis::overview::Overview;
use leptos::prelude::*;

use super::replay_button::replay_buttons;
use super::{LOWER_BOUND, hint};
use crate::dashboard::use_collector::Collector;
use crate::dashboard::words::{Unit, interval, metric_name, percent, slow_end};

/// The figures of all requests that match.
pub fn summary(overview: &Overview, collector: Collector) -> AnyView {
    let (unit, all) = (Unit::of(&overview.metric), &overview.all.figures);
    let median_interval = interval([all.p50_low, all.p50_high], |end| unit.write(Some(end)));
    let gave_up_interval = interval([all.gave_up_rate_low, all.gave_up_rate_high], |end| {
        percent(Some(end))
    });
    let gave_up_rate =
        gave_up_interval.map(|ends| format!("{} ({ends})", percent(all.gave_up_rate)));
    let tails = match slow_end(&overview.metric) {
        "p5" => ["p5", "p95"],
        _ => ["p95", "p99"],
    };
    let tail = (!all.tail_ok).then(|| "few values".to_owned());
    let share = |count: usize| {
        Some(format!(
            "{:.1}%",
            100.0 * count as f64 / (all.n + all.errors + all.gave_up + all.missing).max(1) as f64
        ))
    };
    let figures = [
        ("p50", unit.percentile(all, "p50"), median_interval),
        (tails[0], unit.percentile(all, tails[0]), tail.clone()),
        (tails[1], unit.percentile(all, tails[1]), tail),
        (
            "n",
            all.n.to_string(),
            (all.missing > 0).then(|| format!("{} missing", all.missing)),
        ),
        ("Errors", all.errors.to_string(), share(all.errors)),
        ("Gave up", all.gave_up.to_string(), gave_up_rate),
    ];
    let (beside, share_of) = (&overview.beside, |name: &str, share: Option<f64>| {
        share.map(|_| (name.into(), percent(share)))
    });
    let companions = overview.companions.iter().map(|(metric, figures)| {
        Some((
            metric_name(metric),
            Unit::of(metric).percentile(figures, "p50"),
        ))
    });
    let others = [
        share_of("Succeeded", beside.success_rate),
        share_of(
            "Stopped mid-answer",
            all.stopped_rate.filter(|&rate| rate > 0.0),
        ),
        share_of("Reading time starved", beside.starved_share),
        share_of("Cached", beside.hit_rate),
        beside
            .cold_warm_ratio
            .map(|ratio| ("Cold over warm".into(), format!("{ratio:.1}×"))),
        (all.no_content > 0).then(|| ("Without content".into(), all.no_content.to_string())),
        (beside.warm_up > 0).then(|| ("Warm-ups left out".into(), beside.warm_up.to_string())),
        (all.capped > 0).then(|| ("Sample rates not believed".into(), all.capped.to_string())),
        overview
            .approximate
            .then(|| ("Percentiles are within".into(), "1%".into())),
    ];
    let other = |(name, value): (String, String)| view! { <li>{name}" "<b>{value}</b></li> };
    let figure = |(name, value, remark): (&'static str, String, Option<String>)| {
        view! { <div data-figure=name><dt>{name}</dt><dd><strong>{value}</strong><span>{remark}</span></dd></div> }
    };
    view! {
        <section class="card summary">
            <header>
                <h2>{format!("{}, at {}", metric_name(&overview.metric), overview.point)}</h2>
                <span class="hint">"Replay in the lab: " {replay_buttons(&overview.metric, &overview.all, "all requests", collector)}</span>
            </header>
            <dl>{figures.map(figure)}</dl>
            <ul class="beside">{companions.chain(others).flatten().map(other).collect_view()}</ul>
            {(!all.lower_bounds.is_empty()).then(|| hint(LOWER_BOUND))}
        </section>
    }
    .into_any()
}
