use leptos::prelude::*;

use super::LETTERS;
use crate::controls::{Binding, Check, TextField, sliders};
use crate::lab::markdown::promised;
use crate::lab::setup::{Pane, Reveal, Setup};

/// The settings that mean something for a pane's strategy.
#[component]
pub fn PaneSettings(setup: RwSignal<Setup>, index: usize) -> impl IntoView {
    let pane = Binding::to(setup).part(move |setup| setup.pane(index));
    let strategy = Memo::new(move |_| pane.get().strategy);
    let own = move || {
        match strategy.get().as_str() {
        "skeleton" => sliders(&[Pane::OFFSET], pane).into_any(),
        "quick" => sliders(&[Pane::QUICK], pane).into_any(),
        "outline" => view! {
            <TextField label="It promises (heading, text, list 3, code, table)" name="promise" value=pane.part(|it| &mut it.promise) max_chars=Pane::MAX_PROMISE_CHARS />
            <p class="problem" role="status">{move || promised(&pane.get().promise).err()}</p>
        }
        .into_any(),
        "thinking" => view! {
            <Check label="First turn, so the panel is open" name="is_first_turn" value=pane.part(|it| &mut it.is_first_turn) />
            <Check label="A summary in place of raw reasoning" name="is_summary" value=pane.part(|it| &mut it.is_summary) />
        }
        .into_any(),
        _ => ().into_any(),
    }
    };
    view! {
        <fieldset id=format!("settings-{}", LETTERS[index])>
            <legend>{LETTERS[index]} " · " {move || pane.get().strategy().title}</legend>
            <p class="hint">{move || pane.get().strategy().summary}</p>
            <Show when=move || strategy.get() != "blank">{sliders(&[Pane::DELAY], pane)}</Show>
            {own}
            <Show when=move || pane.get().reveal == Reveal::Smoothed>{sliders(&[Pane::SMOOTH], pane)}</Show>
            <Show when=move || setup.read().has_prompt_cache()>
                <Check label="The prompt is cached (warm)" name="is_warm" value=pane.part(|it| &mut it.is_warm) />
            </Show>
        </fieldset>
    }
}
