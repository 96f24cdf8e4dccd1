use leptos::html::Article;
use leptos::prelude::*;

use crate::chat::use_chat::Exchange;

/// A prompt and its answer: a skeleton first, a thinking panel if the model reasons, then the text.
#[component]
pub fn Message(exchange: Exchange) -> impl IntoView {
    let Exchange {
        number,
        prompt,
        source,
        is_simulated,
        reasoning,
        answer,
        is_open,
        problem,
    } = exchange;
    let has_reasoning = Memo::new(move |_| !reasoning.read().is_empty());
    let has_answer = Memo::new(move |_| !answer.read().is_empty());
    let is_waiting = move || is_open.get() && !has_answer.get();

    // The new prompt goes to the top once. After that the page never scrolls under the reader.
    let article = NodeRef::<Article>::new();
    article.on_load(|article| {
        if let Ok(Some(scroller)) = article.closest(".scroller") {
            scroller.set_scroll_top(article.offset_top());
        }
    });

    view! {
        <article class="exchange" node_ref=article>
            <p class="prompt">{prompt}</p>
            <p class="badge" class:simulated=is_simulated>{source}</p>
            <Show when=move || has_reasoning.get()>
                <details class="thinking-panel" open=number == 0>
                    <summary>{move || if is_waiting() { "Thinking…" } else { "Reasoning" }}</summary>
                    <p>{reasoning}</p>
                </details>
            </Show>
            <Show when=is_waiting>
                <div class="skeleton" data-firstink-skeleton aria-hidden="true"><i></i><i></i><i></i></div>
            </Show>
            <Show when=move || has_answer.get()>
                <p class="answer">{answer}</p>
            </Show>
            {move || problem.get().map(|problem| view! { <p class="problem">{problem}</p> })}
        </article>
    }
}
