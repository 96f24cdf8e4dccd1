use leptos::prelude::*;

use super::work::{Work, seconds};
use crate::controls::{Binding, sliders};
use crate::lab::setup::{Setup, Source};
use crate::route::Page;
use crate::tab::kept;
use crate::timeline::{Axis, Lane, Ruler};

#[component]
pub fn WhatIfPage(setup: RwSignal<Setup>) -> impl IntoView {
    view! {
        <p class="lede">"A fast first token says little once a model reasons or takes steps. Change the numbers and see where the time goes."</p>
        <div class="what-ifs">
            <WhatIf setup is_agent=false />
            <WhatIf setup is_agent=true />
        </div>
    }
}

#[component]
fn WhatIf(setup: RwSignal<Setup>, is_agent: bool) -> impl IntoView {
    let (id, title, what, start, knobs) = if is_agent {
        (
            "agent",
            "An agent's loop",
            "until the last step ends",
            Work::AGENT,
            Work::AGENT_KNOBS,
        )
    } else {
        (
            "reasoning",
            "A reasoning budget",
            "of blank pane before the answer",
            Work::REASONING,
            Work::REASONING_KNOBS,
        )
    };
    let work = kept(id, start);
    let axis = Memo::new(move |_| Axis::up_to(work.get().total_ms()));
    let saving =
        |(change, ms)| view! { <div><dt>{change}</dt><dd>"saves " {seconds(ms)}</dd></div> };
    let play = move |_| {
        setup.update(|setup| {
            (setup.source, setup.scenario) = (Source::Simulated, work.get().scenario(is_agent))
        });
        Page::Lab.open();
    };
    view! {
        <section class="card what-if" id=id>
            <h2>{title}</h2>
            <p class="headline"><strong>{move || seconds(work.get().total_ms())}</strong><span>{what}</span></p>
            <p class="share">{move || format!("{:.0}% of it is time to first token.", work.get().ttft_percent())}</p>
            <div class="timeline" aria-hidden="true">
                <Lane name="Model" class="person" axis stretches=Signal::derive(move || work.get().stretches()) />
                <Ruler axis />
                <div class="legend"><span><i class="waiting"></i>"Time to first token"</span><span><i class="thinking"></i>"Writing tokens"</span></div>
            </div>
            <div class="sliders">{sliders(knobs, Binding::to(work))}</div>
            <div class="figures"><dl>{move || work.get().savings_ms().into_iter().map(saving).collect_view()}</dl></div>
            <button class="button" on:click=play>"Open in the lab"</button>
        </section>
    }
}
