use leptos::prelude::*;

use crate::controls::{Binding, Choice, TextField};
use crate::lab::setup::{MAX_TEXT_CHARS, SAMPLES, TextSetting, Texts};
use crate::tab::kept;

/// The prompt, the answer and all copy.
#[component]
pub fn TextTab(texts: Binding<Texts>) -> impl IntoView {
    let options: Vec<_> = SAMPLES
        .iter()
        .map(|&(name, sample)| (sample.map(String::from), name))
        .collect();
    let chosen = Signal::derive(move || {
        let Texts {
            prompt,
            quick_answer,
            answer,
            ..
        } = texts.get();
        [prompt, quick_answer, answer]
    });
    let apply = move |[prompt, quick_answer, answer]: [String; 3]| {
        texts.set(Texts {
            prompt,
            quick_answer,
            answer,
            ..texts.get()
        });
    };
    // The designer's own texts are kept whenever a sample replaces them. The latest come last.
    let drafts = kept("drafts", Vec::<[String; 3]>::new());
    let own_texts = move || {
        let current = chosen.get();
        let is_sample = SAMPLES.iter().any(|(_, sample)| current == *sample);
        (!is_sample).then_some(current)
    };
    let sample = Binding::new(chosen, move |sample| {
        drafts.write().extend(own_texts());
        apply(sample);
    });
    let restore = move |_| {
        let Some(draft) = drafts.write().pop() else {
            return;
        };
        if let Some(own) = own_texts() {
            drafts.write().insert(0, own);
        }
        apply(draft);
    };
    let fields = move |settings: &[TextSetting], rows: u32| {
        let field = |&(name, label, part): &TextSetting| {
            view! { <TextField label name rows value=texts.part(part) max_chars=MAX_TEXT_CHARS /> }
        };
        settings.iter().map(field).collect_view()
    };
    view! {
        <Choice label="Samples" class="choices" options value=sample>
            <button type="button" class="restore" hidden=move || drafts.read().is_empty() on:click=restore>"Back to my texts"</button>
        </Choice>
        {fields(&[Texts::PROMPT], 2)}
        {fields(Texts::STREAMED, 4)}
        <details>
            <summary>"Copy of the placeholders"</summary>
            {fields(Texts::COPY, 1)}
        </details>
    }
}
