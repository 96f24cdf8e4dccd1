use leptos::prelude::*;

use crate::controls::{Binding, Checkbox, sliders};
use crate::lab::setup::{Scenario, Setup, Source};

const ABOUT_LIVE: &str =
    "Play sends the prompt to the model once. Play alone and slow motion repeat its last answer.";

/// The timing of the simulated stream.
#[component]
pub fn StreamTab(setup: RwSignal<Setup>) -> impl IntoView {
    let scenario = Binding::to(setup).part(|setup| &mut setup.scenario);
    let source = Memo::new(move |_| setup.read().source);
    let group = move |(index, &(title, settings)): (usize, &(&'static str, _))| {
        let hidden_reasoning = move || view! { <Checkbox label="Reasoning is hidden" name="hides_reasoning" value=scenario.part(|it| &mut it.hides_reasoning) /> };
        let is_first = index == 0;
        view! {
            <details open=is_first>
                <summary>{title}</summary>
                {sliders(settings, scenario)}
                {is_first.then(hidden_reasoning)}
            </details>
        }
    };
    let about = move || match (source.get(), &setup.read().replay) {
        (Source::Replay, Some(replay)) => {
            format!("Replayed with stand-in text. {}.", replay.describe())
        }
        (Source::Live, _) => ABOUT_LIVE.into(),
        _ => "Simulated: no model runs.".to_owned(),
    };
    view! {
        <p class="hint about">{about}</p>
        <div hidden=move || source.get() != Source::Simulated>{Scenario::GROUPS.iter().enumerate().map(group).collect_view()}</div>
    }
}
