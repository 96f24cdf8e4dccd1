use leptos::prelude::*;

use super::composer::Composer;
use super::message::Message;
use crate::chat::use_chat::Chat;

/// The conversation and the box to type in.
#[component]
pub fn ChatPane(chat: Chat) -> impl IntoView {
    view! {
        <section class="card chat" aria-label="Chat">
            <div class="scroller" tabindex="0" role="region" aria-label="Messages">
                <div class="messages">
                    <Show when=move || chat.exchanges.read().is_empty()>
                        <p class="empty">"Send a message and watch where the time goes."</p>
                    </Show>
                    <For each=move || chat.exchanges.get() key=|exchange| exchange.number let:exchange>
                        <Message exchange />
                    </For>
                </div>
            </div>
            <p class="for-readers" role="status">{move || announcement(chat)}</p>
            <Composer chat />
        </section>
    }
}

/// A screen reader hears the state and the finished answer, not each token.
fn announcement(chat: Chat) -> Option<String> {
    let exchange = chat.exchanges.read().last()?.clone();
    if exchange.is_open.get() {
        return Some("Answering".into());
    }
    let problem = exchange.problem.get();
    Some(problem.unwrap_or_else(|| exchange.answer.get()))
}
