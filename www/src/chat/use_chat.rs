//! An ordinary streaming chat. It tells the kit nothing: the kit taps its `fetch` and watches its page.

use leptos::prelude::*;
use leptos::task::spawn_local;
use serde_json::{Value, json};
use web_sys::AbortController;

use crate::chat::source::Source;
use crate::model;

/// A prompt and its answer.
#[derive(Clone)]
pub struct Exchange {
    pub number: usize,
    pub prompt: String,
    pub source: String,
    pub is_simulated: bool,
    pub reasoning: RwSignal<String>,
    pub answer: RwSignal<String>,
    pub is_open: RwSignal<bool>,
    /// Why the answer did not complete.
    pub problem: RwSignal<Option<String>>,
}

#[derive(Clone, Copy)]
pub struct Chat {
    pub exchanges: RwSignal<Vec<Exchange>>,
    /// There while an answer is under way.
    controller: RwSignal<Option<AbortController>, LocalStorage>,
    source: Source,
}

pub fn use_chat(source: Source) -> Chat {
    let chat = Chat {
        exchanges: RwSignal::default(),
        controller: RwSignal::new_local(None),
        source,
    };
    on_cleanup(move || chat.stop());
    chat
}

impl Chat {
    pub fn is_busy(self) -> bool {
        self.controller.read().is_some()
    }

    pub fn stop(self) {
        self.controller
            .read_untracked()
            .iter()
            .for_each(AbortController::abort);
    }

    pub fn send(self, prompt: String) {
        let Ok(controller) = AbortController::new() else {
            return;
        };
        let exchange = Exchange {
            number: self.exchanges.read_untracked().len(),
            prompt,
            source: untrack(|| self.source.name()),
            is_simulated: self.source.is_simulated.get_untracked(),
            reasoning: RwSignal::default(),
            answer: RwSignal::default(),
            is_open: RwSignal::new(true),
            problem: RwSignal::default(),
        };
        let (url, messages, signal) = (
            self.source.url(),
            self.messages(&exchange),
            controller.signal(),
        );
        self.exchanges.write().push(exchange.clone());
        self.controller.set(Some(controller));
        spawn_local(async move {
            let show = |reasoning: &str, answer: &str| {
                append(exchange.reasoning, reasoning);
                append(exchange.answer, answer);
            };
            let result = model::ask(&url, &messages, &signal, show).await;
            // The chat's page has been left.
            if self.controller.is_disposed() {
                return;
            }
            exchange.problem.set(result.err().map(|problem| {
                if signal.aborted() {
                    "Stopped.".into()
                } else {
                    problem
                }
            }));
            exchange.is_open.set(false);
            self.controller.set(None);
        });
    }

    /// A real model is not shown what the simulation said.
    fn messages(self, next: &Exchange) -> Vec<Value> {
        let message = |role: &str, content: &str| json!({"role": role, "content": content});
        let exchanges = self.exchanges.read_untracked();
        let earlier = exchanges
            .iter()
            .filter(|past| !past.is_simulated && !past.answer.read_untracked().is_empty());
        let earlier = earlier.flat_map(|past| {
            [
                message("user", &past.prompt),
                message("assistant", &past.answer.read_untracked()),
            ]
        });
        earlier.chain([message("user", &next.prompt)]).collect()
    }
}

fn append(text: RwSignal<String>, more: &str) {
    text.try_maybe_update(|text| {
        let more = if text.is_empty() {
            more.trim_start()
        } else {
            more
        };
        text.push_str(more);
        (!more.is_empty(), ())
    });
}
