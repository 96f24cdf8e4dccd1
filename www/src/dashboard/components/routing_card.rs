use leptos::prelude::*;

use super::estimates::estimates;
use super::fields::{entry, menu, with_none};
use crate::dashboard::address::{Address, parameter};
use crate::dashboard::use_collector::Collector;

/// Asks what a router would ask. Its fields stay as they are while the figures change.
#[component]
pub fn RoutingCard(address: Memo<Address>, collector: Collector) -> impl IntoView {
    let result = Memo::new(move |_| {
        Some(
            collector
                .dashboard
                .read()
                .as_ref()?
                .overview
                .as_ref()?
                .estimates
                .clone(),
        )
    });
    let surfaces = Signal::derive(move || {
        with_none(
            "None",
            collector.slos.read().iter().map(|slo| slo.surface.clone()),
        )
    });
    let caches = with_none("Any", ["hit", "partial", "miss"].map(str::to_owned));
    let field = move |label, name, kind| entry(label, name, kind, parameter(address, name));
    let content = move || match result.get() {
        Some(Ok(all)) => estimates(&all),
        Some(Err(cause)) => {
            vec![
                view! { <p class="problem" role="status">{format!("No answer: {cause}.")}</p> }
                    .into_any(),
            ]
        }
        None => Vec::new(),
    };
    view! {
        <section class="card routing" hidden=move || result.read().is_none()>
            <h2>"Estimates and routing"</h2>
            <div class="filters">
                {field("Models, best first", "candidates", "text")}
                {menu("Surface", "surface", surfaces, parameter(address, "surface"))}
                {field("Budget in ms", "budget-ms", "number")}
                {field("Input tokens", "input-tokens", "number")}
                {menu("Cache", "cache", caches.into(), parameter(address, "cache"))}
                {field("Reasoning budget", "reasoning-budget", "number")}
            </div>
            {content}
        </section>
    }
}
