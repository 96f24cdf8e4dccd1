use leptos::prelude::*;

use crate::controls::{Binding, Check, sliders};
use crate::lab::setup::{Scenario, Setup, Source};

/// The timing of the simulated stream.
#[component]
pub fn StreamTab(setup: RwSignal<Setup>) -> impl IntoView {
    let scenario = Binding::to(setup).part(|setup| &mut setup.scenario);
    let source = Memo::new(move |_| setup.read().source);
    let group = move |&(title, knobs): &(&'static str, _)| {
        let hides = move || view! { <Check label="Reasoning is hidden" name="hides_reasoning" value=scenario.part(|it| &mut it.hides_reasoning) /> };
        let is_first = title == Scenario::GROUPS[0].0;
        view! {
            <details open=is_first>
                <summary>{title}</summary>
                {sliders(knobs, scenario)}
                {is_first.then(hides)}
            </details>
        }
    };
    let about = move || {
        match (source.get(), &setup.read().replay) {
        (Source::Replay, Some(replay)) => format!("Replayed with stand-in text. {}.", replay.describe()),
        (Source::Live, _) => {
            "Play sends the prompt to the model once. Play alone and slow motion repeat its last answer.".into()
        }
        _ => "Simulated: no model runs.".to_owned(),
    }
    };
    view! {
        <p class="hint about">{about}</p>
        <div hidden=move || source.get() != Source::Simulated>{Scenario::GROUPS.iter().map(group).collect_view()}</div>
    }
}
