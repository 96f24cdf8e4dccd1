use leptos::prelude::*;

use crate::chat::source::{ChatSource, PRESETS, Simulation};
use crate::controls::{Binding, Choice, sliders};

/// Chooses between the real model and the simulation, and adjusts the simulation.
#[component]
pub fn SourcePanel(source: ChatSource) -> impl IntoView {
    let ChatSource {
        model,
        is_simulated,
        simulation,
    } = source;
    let source_switch = move || {
        let options = [(false, "Real model"), (true, "Simulated")];
        view! { <Choice label="Source" class="segments" options value=Binding::to(is_simulated) /> }
    };
    view! {
        <section class="card source">
            <h2>"The source"</h2>
            {model.get_value().is_some().then(source_switch)}
            <Show when=move || is_simulated.get() fallback=|| view! { <p class="hint">"Its key stays on the demo's server."</p> }>
                <p class="hint">"Simulated: no model runs. The text is fixed and comes over real HTTP with this timing."</p>
                <Choice label="Presets" class="choices" options=PRESETS value=Binding::to(simulation) />
                <div class="sliders">{sliders(Simulation::SETTINGS, Binding::to(simulation))}</div>
            </Show>
        </section>
    }
}
