use leptos::prelude::*;

use super::binding::Binding;

/// Text that is too long stays in the box, with a message, and is not applied.
#[component]
pub fn TextField(
    label: &'static str,
    name: &'static str,
    value: Binding<String>,
    max_chars: usize,
    #[prop(default = 1)] rows: u32,
) -> impl IntoView {
    let too_long = RwSignal::new(None);
    let change = move |event| {
        let text = event_target_value(&event);
        let count = text.chars().count();
        if count > max_chars {
            too_long.set(Some(count));
        } else {
            too_long.set(None);
            value.set(text);
        }
    };
    let problem = move |count| view! { <p class="problem" role="alert">{format!("Not applied: {count} characters. There can be {max_chars}.")}</p> };
    view! {
        <label class="field">
            <span>{label}</span>
            <textarea name=name rows=rows dir="auto" spellcheck="false" prop:value=move || value.get() on:input=change></textarea>
        </label>
        {move || too_long.get().map(problem)}
    }
}
