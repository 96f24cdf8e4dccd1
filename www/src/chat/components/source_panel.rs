use leptos::prelude::*;

use crate::chat::source::{PRESETS, SETTINGS, Source};

/// Chooses between the real model and the simulation, and adjusts the simulation.
#[component]
pub fn SourcePanel(source: Source) -> impl IntoView {
    let Source { model, is_simulated, scenario } = source;
    let choice = move |label: String, simulated: bool| {
        let is_chosen = move || (is_simulated.get() == simulated).to_string();
        view! { <button aria-pressed=is_chosen on:click=move |_| is_simulated.set(simulated)>{label}</button> }
    };
    let presets = move || {
        PRESETS.map(|(name, values)| {
            let is_chosen = move || (scenario.get() == values).to_string();
            view! { <button aria-pressed=is_chosen on:click=move |_| scenario.set(values)>{name}</button> }
        })
    };
    view! {
        <section class="card source">
            <h2>"The source"</h2>
            {model.get_value().map(|model| view! { <div class="choices">{choice(model, false)}{choice("Simulated".into(), true)}</div> })}
            <Show when=move || is_simulated.get() fallback=|| view! { <p class="hint">"A real model. Its key stays on the demo's server."</p> }>
                <p class="hint">"Simulated: no model runs. The text is fixed and comes over real HTTP with this timing."</p>
                <div class="choices">{presets()}</div>
                <div class="sliders">{(0..SETTINGS.len()).map(|index| slider(source, index)).collect_view()}</div>
            </Show>
        </section>
    }
}

fn slider(source: Source, index: usize) -> impl IntoView {
    let setting = &SETTINGS[index];
    let value = move || source.scenario.get()[index];
    let change =
        move |event| source.scenario.write()[index] = event_target_value(&event).parse().unwrap_or(setting.min);
    view! {
        <label>
            <span>{setting.label}</span>
            <span class="value">{value} " " {setting.unit}</span>
            <input type="range" name=setting.parameter min=setting.min max=setting.max step=setting.step prop:value=value on:input=change />
        </label>
    }
}
