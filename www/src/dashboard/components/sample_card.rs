use leptos::prelude::*;

use crate::dashboard::sample_traffic::{REQUESTS, use_traffic};

/// Fills an empty demo with traffic, and sends more on request.
#[component]
pub fn SampleCard(is_empty: Signal<bool>) -> impl IntoView {
    let traffic = use_traffic();
    Effect::new(move || {
        if is_empty.get() && traffic.started.get_untracked() == 0 {
            traffic.send();
        }
    });
    let lane = |lane: RwSignal<(usize, String)>| {
        view! {
            <For each=move || [lane.read().0] key=|number| *number let:number>
                <p id=format!("sample-{number}")>{move || lane.read().1.clone()}</p>
            </For>
        }
    };
    view! {
        <section class="card sample" aria-label="Sample traffic">
            <p class="hint">
                <span class="badge simulated">"Simulated model"</span>
                " Real requests from this page, through the demo's edge. " {move || traffic.is_running().then(|| format!("{} sent.", traffic.ended.get()))}
            </p>
            <button class="button" aria-disabled=move || traffic.is_running().to_string() on:click=move |_| traffic.send()>
                "Send " {REQUESTS} " requests"
            </button>
            <div class="lanes" aria-hidden="true" hidden=move || !traffic.is_running()>{traffic.lanes.map(lane)}</div>
        </section>
    }
}
