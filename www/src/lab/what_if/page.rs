use leptos::prelude::*;

use super::workload::{Workload, WorkloadKind, seconds};
use crate::controls::{Binding, sliders};
use crate::lab::setup::{Setup, Source};
use crate::numeric_setting::NumericSetting;
use crate::route::Page;
use crate::tab::kept;
use crate::timeline::{Axis, Lane, Ruler};

/// What one card of the page is about.
struct Example {
    kind: WorkloadKind,
    /// The id of the card, under which the tab also keeps its numbers.
    id: &'static str,
    title: &'static str,
    /// The words after the total time.
    caption: &'static str,
    initial: Workload,
    settings: &'static [NumericSetting<Workload>],
}

const REASONING: Example = Example {
    kind: WorkloadKind::Reasoning,
    id: "reasoning",
    title: "A reasoning budget",
    caption: "of blank pane before the answer",
    initial: Workload::REASONING,
    settings: Workload::REASONING_SETTINGS,
};

const AGENT: Example = Example {
    kind: WorkloadKind::Agent,
    id: "agent",
    title: "An agent's loop",
    caption: "until the last step ends",
    initial: Workload::AGENT,
    settings: Workload::AGENT_SETTINGS,
};

#[component]
pub fn WhatIfPage(setup: RwSignal<Setup>) -> impl IntoView {
    view! {
        <p class="lede">"A fast first token says little once a model reasons or takes steps. Change the numbers and see where the time goes."</p>
        <div class="what-ifs">
            <WhatIf setup example=REASONING />
            <WhatIf setup example=AGENT />
        </div>
    }
}

#[component]
fn WhatIf(setup: RwSignal<Setup>, example: Example) -> impl IntoView {
    let Example {
        kind,
        id,
        title,
        caption,
        initial,
        settings,
    } = example;
    let workload = kept(id, initial);
    let axis = Memo::new(move |_| Axis::up_to(workload.get().total_ms()));
    let saving =
        |(change, ms)| view! { <div><dt>{change}</dt><dd>"saves " {seconds(ms)}</dd></div> };
    let play = move |_| {
        setup.update(|setup| {
            setup.source = Source::Simulated;
            setup.scenario = workload.get().scenario(kind);
        });
        Page::Lab.open();
    };
    view! {
        <section class="card what-if" id=id>
            <h2>{title}</h2>
            <p class="headline"><strong>{move || seconds(workload.get().total_ms())}</strong><span>{caption}</span></p>
            <p class="share">{move || format!("{:.0}% of it is time to first token.", workload.get().ttft_percent())}</p>
            <div class="timeline" aria-hidden="true">
                <Lane name="Model" class="person" axis stretches=Signal::derive(move || workload.get().stretches()) />
                <Ruler axis />
                <div class="legend"><span><i class="waiting"></i>"Time to first token"</span><span><i class="thinking"></i>"Writing tokens"</span></div>
            </div>
            <div class="sliders">{sliders(settings, Binding::to(workload))}</div>
            <div class="figures"><dl>{move || workload.get().savings_ms().into_iter().map(saving).collect_view()}</dl></div>
            <button class="button" on:click=play>"Open in the lab"</button>
        </section>
    }
}
