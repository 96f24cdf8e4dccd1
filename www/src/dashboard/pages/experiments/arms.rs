//! A card for each variant, side by side as the lab's panes are.

use firstink_analysis::dashboard::{Arm, Experiment};
use leptos::prelude::*;

use crate::address::{Address, Page};
use crate::parts::{Interval, block, interval_bar, link, span, swatch};
use crate::words::{UNKNOWN, Unit, counted, duration, gave_up_interval, percent};

pub fn arms(found: &Experiment, address: &Address) -> AnyView {
    let highs = found
        .arms
        .iter()
        .filter_map(|arm| arm.figures.gave_up_rate_high);
    let top = highs.fold(0.001, f64::max) * 1.1;
    let cards = found
        .arms
        .iter()
        .enumerate()
        .map(|(index, arm)| card(index, arm, top, address));
    block("arms", cards.collect())
}

/// One variant's card. The bars of all cards end at the rate `top`.
fn card(index: usize, arm: &Arm, top: f64, address: &Address) -> AnyView {
    let figures = &arm.figures;
    let rate = Interval {
        low: figures.gave_up_rate_low.unwrap_or_default(),
        value: figures.gave_up_rate.unwrap_or_default(),
        high: figures.gave_up_rate_high.unwrap_or_default(),
    };
    let own_requests = address.only("variant", &arm.variant).on(Page::Explore);
    let rows = [
        ("Wait, p50", Unit::Time.percentile(figures, "p50")),
        ("Wait, p95", Unit::Time.percentile(figures, "p95")),
        (
            "Half have left after",
            arm.half_gone_ms
                .map_or("not reached".into(), |ms| duration(Some(ms))),
        ),
        ("First feedback", duration(arm.first_feedback_ms)),
        (
            "Shift",
            arm.shift_px
                .map_or(UNKNOWN.into(), |px| format!("{px:.0} px")),
        ),
        ("Reading time starved", percent(arm.starved_share)),
        ("Stopped mid-answer", percent(figures.stopped_rate)),
    ];
    let row = |(name, value): (&'static str, String)| view! { <div><dt>{name}</dt><dd>{value}</dd></div> };
    let interval = gave_up_interval(figures).unwrap_or_default();
    view! {
        <section class="card arm" data-series=index>
            <header>
                <h3>{swatch(index)}{link("value", &own_requests, &arm.variant)}</h3>
                {(index == 0).then(|| span("badge", "Base"))}
            </header>
            <p class="headline"><strong>{percent(figures.gave_up_rate)}</strong><span>"give up"</span></p>
            {interval_bar(rate, top)}
            <p class="hint">{format!("95% interval {interval}, of {}", counted(arm.answers, "answer"))}</p>
            <div class="figures"><dl>{rows.map(row)}</dl></div>
        </section>
    }
    .into_any()
}
