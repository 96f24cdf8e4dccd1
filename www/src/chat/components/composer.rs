use leptos::ev::{MouseEvent, SubmitEvent};
use leptos::prelude::*;

use crate::chat::use_chat::Chat;
use crate::tab::kept;
use crate::timers::now;

/// This prompt is sent when the box is empty, so that one click is enough to see something.
const EXAMPLE: &str = "Why does a slow start feel worse than a slow stream?";

/// A second press within this time is part of a double click, also on a touch screen or a keyboard.
const DOUBLE_PRESS_MS: f64 = 400.0;

/// The box to type in. One button both sends and stops, so it keeps the focus.
#[component]
pub fn Composer(chat: Chat) -> impl IntoView {
    let draft = kept("chat draft", String::new());
    let sent_at = StoredValue::new(0.0);
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        if chat.is_busy() {
            return;
        }
        let mut prompt = draft.get().trim().to_owned();
        if prompt.is_empty() {
            prompt = EXAMPLE.into();
        }
        draft.set(String::new());
        sent_at.set_value(now());
        chat.send(prompt);
    };
    let click = move |event: MouseEvent| {
        let is_repeated = event.detail() > 1;
        if is_repeated || chat.is_busy() {
            event.prevent_default();
        }
        if !is_repeated && now() - sent_at.get_value() > DOUBLE_PRESS_MS {
            chat.stop();
        }
    };
    // Enter in the box clicks a button of the type `submit`, and must not stop an answer.
    let button_type = move || if chat.is_busy() { "button" } else { "submit" };
    view! {
        <form class="composer" on:submit=submit>
            <input aria-label="Message" dir="auto" placeholder=EXAMPLE autocomplete="off" bind:value=draft />
            <button type=button_type class:send=move || !chat.is_busy() class:stop=move || chat.is_busy() on:click=click>
                {move || if chat.is_busy() { "Stop" } else { "Send" }}
            </button>
        </form>
    }
}
