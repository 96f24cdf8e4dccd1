use leptos::prelude::*;

use crate::controls::{Binding, Choice, TextField};
use crate::lab::setup::{MAX_TEXT_CHARS, SAMPLES, Texts};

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
    let sample = Binding::new(
        chosen,
        move |[prompt, quick_answer, answer]: [String; 3]| {
            texts.set(Texts {
                prompt,
                quick_answer,
                answer,
                ..texts.get()
            });
        },
    );
    let fields = move |list: &[_], rows: u32| {
        let field = |&(name, label, part): &(_, _, fn(&mut Texts) -> &mut String)| {
            view! { <TextField label name rows value=texts.part(part) max_chars=MAX_TEXT_CHARS /> }
        };
        list.iter().map(field).collect_view()
    };
    view! {
        <Choice label="Samples" class="choices" options value=sample />
        {fields(&[Texts::PROMPT], 2)}
        {fields(Texts::STREAMED, 4)}
        <details>
            <summary>"Copy of the placeholders"</summary>
            {fields(Texts::COPY, 1)}
        </details>
    }
}
