//! An ordinary streaming chat. It tells the kit nothing of an answer: the kit taps its `fetch` and watches its page.

use leptos::ev::pagehide;
use leptos::prelude::*;
use leptos::task::spawn_local;
use serde_json::{Value, json};
use web_sys::AbortController;

use super::exchange::{Exchange, STOPPED, SavedExchange};
use super::source::ChatSource;
use crate::timers::now;
use crate::{model, tab};

const CONVERSATION_KEY: &str = "conversation";

#[derive(Clone, Copy)]
pub struct Chat {
    pub exchanges: RwSignal<Vec<Exchange>>,
    /// Aborts the answer that is under way, if there is one.
    controller: RwSignal<Option<AbortController>, LocalStorage>,
    source: ChatSource,
}

pub fn use_chat(source: ChatSource) -> Chat {
    let earlier: Vec<SavedExchange> = tab::read(CONVERSATION_KEY).unwrap_or_default();
    let chat = Chat {
        exchanges: RwSignal::new(earlier.into_iter().map(Exchange::from).collect()),
        controller: RwSignal::new_local(None),
        source,
    };
    let leaving = window_event_listener(pagehide, move |_| chat.save());
    on_cleanup(move || {
        leaving.remove();
        chat.save();
        chat.stop();
    });
    chat
}

impl Chat {
    pub fn is_busy(self) -> bool {
        self.controller.read().is_some()
    }

    pub fn stop(self) {
        if let Some(controller) = &*self.controller.read_untracked() {
            controller.abort();
        }
    }

    pub fn send(self, prompt: String) {
        let Ok(controller) = AbortController::new() else {
            return;
        };
        let number = self.exchanges.read_untracked().len();
        let model = untrack(|| self.source.chosen_model());
        let exchange = Exchange::begin(number, prompt, model);
        let url = self.source.url();
        let messages = self.messages(&exchange);
        let signal = controller.signal();
        self.exchanges.write().push(exchange.clone());
        self.controller.set(Some(controller));
        spawn_local(async move {
            let show = |reasoning: &str, answer: &str| {
                append(&exchange.reasoning, reasoning);
                append(&exchange.answer, answer);
                exchange.last_activity_ms.set(now());
            };
            let result = model::ask(&url, &messages, &signal, show).await;
            // The chat's page has been left.
            if self.controller.is_disposed() {
                return;
            }
            let problem = match result {
                Ok(()) => None,
                Err(_) if signal.aborted() => Some(STOPPED.into()),
                Err(problem) => Some(problem),
            };
            exchange.problem.set(problem);
            exchange.is_open.set(false);
            self.controller.set(None);
            self.save();
        });
    }

    /// Keeps the conversation for as long as the tab is open.
    fn save(self) {
        let exchanges = self.exchanges.read_untracked();
        let saved: Vec<_> = exchanges.iter().map(Exchange::to_saved).collect();
        tab::write(CONVERSATION_KEY, &saved);
    }

    /// The messages to send. Simulated exchanges are left out, so a real model never sees what the simulation said.
    fn messages(self, next: &Exchange) -> Vec<Value> {
        let message = |role: &str, content: &str| json!({"role": role, "content": content});
        let exchanges = self.exchanges.read_untracked();
        let mut messages = Vec::new();
        for past in exchanges.iter() {
            let answer = past.answer.read_untracked();
            if past.model.is_some() && !answer.is_empty() {
                messages.push(message("user", &past.prompt));
                messages.push(message("assistant", &answer));
            }
        }
        messages.push(message("user", &next.prompt));
        messages
    }
}

/// Adds to a text, which never starts with white space. Its readers are notified only if it grew.
fn append(text: &ArcRwSignal<String>, more: &str) {
    text.maybe_update(|text| {
        let more = if text.is_empty() {
            more.trim_start()
        } else {
            more
        };
        text.push_str(more);
        !more.is_empty()
    });
}
