use firstink_analysis::overview::Overview;
use leptos::prelude::*;

use super::replay_button::replay_buttons;
use crate::dashboard::use_collector::Collector;
use crate::dashboard::words::{Unit, metric_name, percent};

/// The figures of all requests that match.
pub fn summary(overview: &Overview, collector: Collector) -> AnyView {
    let (unit, all) = (Unit::of(&overview.metric), &overview.all.figures);
    let interval = all.p50_low.map(|_| {
        format!(
            "{} to {}",
            unit.write(all.p50_low),
            unit.write(all.p50_high)
        )
    });
    let tail = (!all.tail_ok).then(|| "few values".to_owned());
    let share = |count: usize| {
        Some(format!(
            "{:.1}%",
            100.0 * count as f64 / (all.n + all.errors + all.gave_up + all.missing).max(1) as f64
        ))
    };
    let figures = [
        ("p50", unit.write(all.p50), interval),
        ("p95", unit.write(all.p95), tail.clone()),
        ("p99", unit.write(all.p99), tail),
        (
            "n",
            all.n.to_string(),
            (all.missing > 0).then(|| format!("{} missing", all.missing)),
        ),
        ("Errors", all.errors.to_string(), share(all.errors)),
        ("Gave up", all.gave_up.to_string(), share(all.gave_up)),
    ];
    let (beside, share_of) = (&overview.beside, |name: &str, share: Option<f64>| {
        share.map(|_| (name.into(), percent(share)))
    });
    let companions = overview
        .companions
        .iter()
        .map(|(metric, figures)| Some((metric_name(metric), Unit::of(metric).write(figures.p50))));
    let others = [
        share_of("Succeeded", beside.success_rate),
        share_of("Cached", beside.hit_rate),
        beside
            .cold_warm_ratio
            .map(|ratio| ("Cold over warm".into(), format!("{ratio:.1}×"))),
        (all.no_content > 0).then(|| ("Without content".into(), all.no_content.to_string())),
        (beside.warm_up > 0).then(|| ("Warm-ups left out".into(), beside.warm_up.to_string())),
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
                <span class="hint">"Replay in the lab: " {replay_buttons(&overview.all, "all requests", collector)}</span>
            </header>
            <dl>{figures.map(figure)}</dl>
            <ul class="beside">{companions.chain(others).flatten().map(other).collect_view()}</ul>
        </section>
    }
    .into_any()
}
