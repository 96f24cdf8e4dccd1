use std::time::Duration;

use leptos::html::Article;
use leptos::prelude::*;

use crate::chat::exchange::Exchange;
use crate::lab::direction;
use crate::timers::{every, now};
use crate::words::silence;

/// A prompt and its answer: a skeleton first, a thinking panel if the model reasons, then the text.
#[component]
pub fn Message(exchange: Exchange) -> impl IntoView {
    let reasoning = RwSignal::from(exchange.reasoning);
    let answer = RwSignal::from(exchange.answer);
    let is_open = RwSignal::from(exchange.is_open);
    let problem = RwSignal::from(exchange.problem);
    let is_first = exchange.number == 0;
    let is_simulated = exchange.model.is_none();
    let source = exchange.model.unwrap_or_else(|| "Simulated".into());
    let silence = use_silence(is_open, exchange.last_activity_ms);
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
            <p class="prompt" dir="auto">{exchange.prompt}</p>
            <p class="badge" class:simulated=is_simulated>{source}</p>
            <Show when=move || has_reasoning.get()>
                <details class="thinking-panel" open=is_first>
                    <summary>{move || if is_waiting() { "Thinking…" } else { "Reasoning" }}</summary>
                    <p dir="auto">{reasoning}</p>
                </details>
            </Show>
            <Show when=is_waiting>
                <div class="skeleton" data-firstink-skeleton aria-hidden="true"><i></i><i></i><i></i></div>
            </Show>
            <Show when=move || has_answer.get()>
                <p class="answer" dir=move || direction(&answer.read())>{answer}</p>
            </Show>
            {move || silence.get().map(|words| view! { <p class="hint silence">{words} " You can wait, or press Stop."</p> })}
            {move || problem.get().map(|problem| view! { <p class="problem">{problem}</p> })}
        </article>
    }
}

/// The notice that shows while an open answer brings no text.
fn use_silence(
    is_open: RwSignal<bool>,
    last_activity_ms: ArcRwSignal<f64>,
) -> Memo<Option<String>> {
    let clock = RwSignal::new(now());
    if is_open.get_untracked() {
        every(Duration::from_millis(500), move || clock.set(now()));
    }
    Memo::new(move |_| {
        let notice = silence(clock.get() - last_activity_ms.get())?;
        is_open.get().then_some(notice)
    })
}
