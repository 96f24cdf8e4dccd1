use leptos::prelude::*;

use super::pane_letters::PANE_LETTERS;
use crate::controls::{Binding, Checkbox, TextField, sliders};
use crate::lab::markdown::parse_promise;
use crate::lab::setup::{Pane, Reveal, Setup};

/// The settings that mean something for a pane's strategy.
#[component]
pub fn PaneSettings(setup: RwSignal<Setup>, index: usize) -> impl IntoView {
    let pane = Binding::to(setup).part(move |setup| setup.pane(index));
    let strategy = Memo::new(move |_| pane.get().strategy);
    let strategy_settings = move || match strategy.get().as_str() {
        "skeleton" => sliders(&[Pane::OFFSET], pane).into_any(),
        "quick" => sliders(&[Pane::QUICK], pane).into_any(),
        "outline" => outline_settings(pane).into_any(),
        "thinking" => thinking_settings(pane).into_any(),
        _ => ().into_any(),
    };
    view! {
        <fieldset id=format!("settings-{}", PANE_LETTERS[index])>
            <legend>{PANE_LETTERS[index]} " · " {move || pane.get().strategy().title}</legend>
            <p class="hint">{move || pane.get().strategy().summary}</p>
            <Show when=move || strategy.get() != "blank">{sliders(&[Pane::DELAY], pane)}</Show>
            {strategy_settings}
            <Show when=move || pane.get().reveal == Reveal::Smoothed>{sliders(&[Pane::SMOOTH], pane)}</Show>
            <Show when=move || setup.read().has_prompt_cache()>
                <Checkbox label="The prompt is cached (warm)" name="is_warm" value=pane.part(|it| &mut it.is_warm) />
            </Show>
        </fieldset>
    }
}

fn outline_settings(pane: Binding<Pane>) -> impl IntoView {
    view! {
        <TextField label="It promises (heading, text, list 3, code, table)" name="promise" value=pane.part(|it| &mut it.promise) max_chars=Pane::MAX_PROMISE_CHARS />
        <p class="problem" role="status">{move || parse_promise(&pane.get().promise).err()}</p>
    }
}

fn thinking_settings(pane: Binding<Pane>) -> impl IntoView {
    view! {
        <Checkbox label="First turn, so the panel is open" name="is_first_turn" value=pane.part(|it| &mut it.is_first_turn) />
        <Checkbox label="A summary in place of raw reasoning" name="is_summary" value=pane.part(|it| &mut it.is_summary) />
    }
}
