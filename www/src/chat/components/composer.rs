use leptos::ev::SubmitEvent;
use leptos::prelude::*;

use crate::chat::use_chat::Chat;

/// Sent when the box is empty, so that one click is enough to see something.
const EXAMPLE: &str = "Why does a slow start feel worse than a slow stream?";

/// The box to type in, with a button that sends or stops.
#[component]
pub fn Composer(chat: Chat) -> impl IntoView {
    let draft = RwSignal::new(String::new());
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        if !chat.is_busy() {
            let typed = draft.get().trim().to_owned();
            draft.set(String::new());
            chat.send(if typed.is_empty() {
                EXAMPLE.into()
            } else {
                typed
            });
        }
    };
    view! {
        <form class="composer" on:submit=submit>
            <input aria-label="Message" placeholder=EXAMPLE autocomplete="off" bind:value=draft />
            <button class="send" type="submit" hidden=move || chat.is_busy()>"Send"</button>
            <button class="stop" type="button" hidden=move || !chat.is_busy() on:click=move |_| chat.stop()>"Stop"</button>
        </form>
    }
}
