//! The figures of all requests that match.

use firstink_analysis::dashboard::Exploration;
use leptos::prelude::*;

use super::replay_button::replay_buttons;
use crate::parts::{card_with, hint, span, tile, tiles};
use crate::session::Session;
use crate::words::{
    Unit, error_share, gave_up_interval, interval, metric_name, percent, tail_percentile, thousands,
};

const LOWER_BOUND: &str = "Those who gave up count as having waited at least that long. A figure with ≥ is a lower bound, since too many gave up for it to be known.";

pub fn summary(found: &Exploration, session: Session) -> AnyView {
    let unit = Unit::of(&found.metric);
    let all = &found.all.figures;
    let figure = |name: &str, value: String, remark: Option<String>| {
        tile(name, value, span("", &remark.unwrap_or_default()))
    };
    let median_interval = interval([all.p50_low, all.p50_high], |end| unit.write(Some(end)));
    let mut figures = vec![figure("p50", unit.percentile(all, "p50"), median_interval)];
    let tails = match tail_percentile(&found.metric) {
        "p5" => ["p5", "p95"],
        _ => ["p95", "p99"],
    };
    for name in tails {
        figures.push(figure(
            name,
            unit.percentile(all, name),
            (!all.tail_ok).then(|| "few values".into()),
        ));
    }
    let missing = (all.missing > 0).then(|| format!("{} missing", thousands(all.missing)));
    figures.push(figure("n", thousands(all.n), missing));
    figures.push(figure(
        "Errors",
        thousands(all.errors),
        Some(percent(Some(error_share(all)))),
    ));
    let rate = gave_up_interval(all).map(|ends| format!("{} ({ends})", percent(all.gave_up_rate)));
    figures.push(figure("Gave up", thousands(all.gave_up), rate));

    let item = |(name, value): (String, String)| view! { <li>{name}" "<b>{value}</b></li> };
    let further = view! { <ul class="beside">{further_figures(found).into_iter().map(item).collect_view()}</ul> };
    let mut content = vec![tiles(figures), further.into_any()];
    if !all.lower_bounds.is_empty() {
        content.push(hint(LOWER_BOUND));
    }
    let buttons = replay_buttons(&found.metric, &found.all, "all requests", session);
    let replays = view! { <span class="hint">"Replay in the lab: " {buttons}</span> };
    let title = format!("{}, at {}", metric_name(&found.metric), found.point);
    card_with("summary", &title, replays.into_any(), content)
}

/// The names and values of the lesser figures. Those that are unknown or have nothing to say are left out.
fn further_figures(found: &Exploration) -> Vec<(String, String)> {
    let all = &found.all.figures;
    let beside = &found.beside;
    let mut figures = Vec::new();
    for (metric, own) in &found.companions {
        figures.push((metric_name(metric), Unit::of(metric).percentile(own, "p50")));
    }
    for (name, share) in [
        ("Succeeded", beside.success_rate),
        (
            "Stopped mid-answer",
            all.stopped_rate.filter(|&rate| rate > 0.0),
        ),
        ("Reading time starved", beside.starved_share),
        ("Cached", beside.hit_rate),
    ] {
        if share.is_some() {
            figures.push((name.into(), percent(share)));
        }
    }
    if let Some(ratio) = beside.cold_warm_ratio {
        figures.push(("Cold over warm".into(), format!("{ratio:.1}×")));
    }
    for (name, count) in [
        ("Without content", all.no_content),
        ("Warm-ups left out", beside.warm_up),
        ("Sample rates not believed", all.capped),
    ] {
        if count > 0 {
            figures.push((name.into(), thousands(count)));
        }
    }
    if found.approximate {
        figures.push(("Percentiles are within".into(), "1%".into()));
    }
    figures
}
