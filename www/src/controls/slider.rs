use leptos::ev::Event;
use leptos::prelude::*;
use web_sys::HtmlInputElement;

use super::Binding;
use crate::knob::{Knob, Scale};

/// A number, to drag or to type.
#[component]
pub fn Slider(scale: Scale, value: Binding<u32>) -> impl IntoView {
    let Scale {
        name,
        label,
        unit,
        range,
        slider_max,
        step,
    } = scale;
    let min = *range.start();
    let max = *range.end();
    let shown = move || value.get();
    let refusal = RwSignal::new(None);
    let change = move |event: Event| {
        let input: HtmlInputElement = event_target(&event);
        if input.check_validity() {
            refusal.set(None);
            value.set(input.value_as_number() as u32);
            return;
        }
        // The box always shows the number that is in use.
        let typed = match input.value() {
            typed if typed.is_empty() => "That".into(),
            typed => typed,
        };
        input.set_value(&value.get().to_string());
        refusal.set(Some(format!(
            "{typed} is not used. Type a whole number from {min} to {max}."
        )));
    };
    view! {
        <div class="slider">
            <label>
                <span>{label}</span>
                <input type="number" name=name required min=min max=max prop:value=shown on:change=change />
                <span class="unit">{unit}</span>
            </label>
            <input type="range" aria-label=format!("{label} {unit}") min=min max=slider_max step=step prop:value=shown on:input=change />
            {move || refusal.get().map(|words| view! { <p class="problem" role="alert">{words}</p> })}
        </div>
    }
}

pub fn sliders<T: Clone + PartialEq + Send + Sync>(
    knobs: &[Knob<T>],
    holder: Binding<T>,
) -> impl IntoView + use<T> {
    knobs
        .iter()
        .map(|knob| view! { <Slider scale=knob.scale.clone() value=holder.part(knob.field) /> })
        .collect_view()
}
