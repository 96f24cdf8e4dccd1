use leptos::prelude::*;

use crate::controls::{Binding, Checkbox, Choice, TextField, sliders};
use crate::lab::setup::{Colours, Look};

const FONTS: [(&str, &str); 3] = [
    ("Inter, system-ui", "Sans"),
    ("Charter, Georgia, serif", "Serif"),
    ("ui-monospace, monospace", "Mono"),
];

/// The type, the width and the colours of the panes.
#[component]
pub fn LookTab(look: Binding<Look>) -> impl IntoView {
    let font = look.part(|look| &mut look.font);
    let colour = move |label: &'static str, part: fn(&mut Colours) -> &mut String| {
        let value = look.part(move |look| part(&mut look.colours));
        view! {
            <label class="check">
                <input type="color" name=label prop:value=move || value.get() on:input=move |event| value.set(event_target_value(&event)) />
                {label}
            </label>
        }
    };
    view! {
        <Choice label="Fonts" class="choices" options=FONTS.map(|(font, name)| (font.to_owned(), name)) value=font />
        <TextField label="Font: any that is installed" name="font" value=font max_chars=Look::MAX_FONT_CHARS />
        {sliders(Look::SETTINGS, look)}
        <Checkbox label="My own colours" name="has_own_colours" value=look.part(|look| &mut look.has_own_colours) />
        <div class="colours" hidden=move || !look.get().has_own_colours>
            {colour("Page", |it| &mut it.page)}
            {colour("Text", |it| &mut it.text)}
            {colour("Accent", |it| &mut it.accent)}
            {colour("Placeholder", |it| &mut it.placeholder)}
        </div>
    }
}
