use leptos::prelude::*;

use super::binding::Binding;

#[component]
pub fn Checkbox(label: &'static str, name: &'static str, value: Binding<bool>) -> impl IntoView {
    let change = move |event| value.set(event_target_checked(&event));
    view! {
        <label class="check">
            <input type="checkbox" name=name prop:checked=move || value.get() on:change=change />
            {label}
        </label>
    }
}
