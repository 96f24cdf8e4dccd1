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
    let change = move |event: Event| {
        let input: HtmlInputElement = event_target(&event);
        // The browser says what is wrong with a number, and which it would take.
        if input.report_validity() {
            value.set(input.value_as_number() as u32);
        }
    };
    let (min, max, shown) = (*range.start(), *range.end(), move || value.get());
    view! {
        <div class="slider">
            <label>
                <span>{label}</span>
                <input type="number" name=name required min=min max=max prop:value=shown on:change=change />
                <span class="unit">{unit}</span>
            </label>
            <input type="range" aria-label=format!("{label} {unit}") min=min max=slider_max step=step prop:value=shown on:input=change />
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
