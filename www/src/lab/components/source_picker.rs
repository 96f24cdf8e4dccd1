use leptos::prelude::*;

use crate::controls::{Binding, Choice};
use crate::lab::setup::{PRESETS, Setup, Source};

/// The streams to choose from: the presets, a record that was opened, and the live model.
#[component]
pub fn SourcePicker(setup: RwSignal<Setup>, model: Option<String>) -> impl IntoView {
    let options: Vec<_> = PRESETS
        .iter()
        .enumerate()
        .map(|(index, preset)| (Some(index), preset.name))
        .collect();
    let chosen = Memo::new(move |_| {
        let setup = setup.read();
        PRESETS.iter().position(|preset| {
            setup.source == Source::Simulated && preset.scenario() == setup.scenario
        })
    });
    let value = Binding::new(chosen, move |index: Option<usize>| {
        setup.write().apply_preset(&PRESETS[index.unwrap_or(0)])
    });
    let source_button = move |source: Source, name: &'static str, words: String| {
        let is_chosen = move || (setup.read().source == source).to_string();
        view! { <button type="button" value=name aria-pressed=is_chosen on:click=move |_| setup.write().source = source>{words}</button> }
    };
    view! {
        <Choice label="Stream" class="choices sources" options value>
            <Show when=move || setup.read().replay.is_some()>{source_button(Source::Replay, "Replay", "Replay".into())}</Show>
            {model.map(|model| source_button(Source::Live, "Live", format!("Live: {model}")))}
        </Choice>
    }
}
