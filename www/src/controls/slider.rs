use leptos::ev::Event;
use leptos::prelude::*;
use web_sys::HtmlInputElement;

use super::binding::Binding;
use crate::numeric_setting::{NumberSpec, NumericSetting};

/// A number, to drag or to type.
#[component]
pub fn Slider(spec: NumberSpec, value: Binding<u32>) -> impl IntoView {
    let NumberSpec {
        name,
        label,
        unit,
        range,
        slider_max,
        step,
    } = spec;
    let min = *range.start();
    let max = *range.end();
    let shown = move || value.get();
    let error = RwSignal::new(None);
    let change = move |event: Event| {
        let input: HtmlInputElement = event_target(&event);
        if input.check_validity() {
            error.set(None);
            value.set(input.value_as_number() as u32);
            return;
        }

        let mut typed = input.value();
        if typed.is_empty() {
            typed = "That".into();
        }
        // The box always shows the number that is in use.
        input.set_value(&value.get().to_string());
        error.set(Some(format!(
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
            {move || error.get().map(|words| view! { <p class="problem" role="alert">{words}</p> })}
        </div>
    }
}

pub fn sliders<T: Clone + PartialEq + Send + Sync>(
    settings: &[NumericSetting<T>],
    holder: Binding<T>,
) -> impl IntoView + use<T> {
    settings
        .iter()
        .map(|setting| view! { <Slider spec=setting.spec.clone() value=holder.part(setting.field) /> })
        .collect_view()
}
