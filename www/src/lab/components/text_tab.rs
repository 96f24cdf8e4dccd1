use leptos::prelude::*;

use crate::controls::{Binding, Choice, TextField};
use crate::lab::setup::{MAX_TEXT_CHARS, SAMPLES, Texts};

/// The prompt, the answer and all copy.
#[component]
pub fn TextTab(texts: Binding<Texts>) -> impl IntoView {
    let options: Vec<_> =
        SAMPLES.iter().map(|&(name, prompt, answer)| ((prompt.to_owned(), answer.to_owned()), name)).collect();
    let sample =
        Binding::new(Signal::derive(move || (texts.get().prompt, texts.get().answer)), move |(prompt, answer)| {
            texts.set(Texts { prompt, answer, ..texts.get() });
        });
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
