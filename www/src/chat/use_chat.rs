//! An ordinary streaming chat. It tells the kit nothing of an answer: the kit taps its `fetch` and watches its page.

use leptos::ev::pagehide;
use leptos::prelude::*;
use leptos::task::spawn_local;
use serde_json::{Value, json};
use web_sys::AbortController;

use super::exchange::{Exchange, STOPPED, Transcript};
use super::source::Source;
use crate::timers::now;
use crate::{model, tab};

const CONVERSATION: &str = "conversation";

#[derive(Clone, Copy)]
pub struct Chat {
    pub exchanges: RwSignal<Vec<Exchange>>,
    /// There while an answer is under way.
    controller: RwSignal<Option<AbortController>, LocalStorage>,
    source: Source,
}

pub fn use_chat(source: Source) -> Chat {
    let earlier: Vec<Transcript> = tab::read(CONVERSATION).unwrap_or_default();
    let chat = Chat {
        exchanges: RwSignal::new(earlier.into_iter().map(Exchange::from).collect()),
        controller: RwSignal::new_local(None),
        source,
    };
    let leaving = window_event_listener(pagehide, move |_| chat.keep());
    on_cleanup(move || {
        leaving.remove();
        chat.keep();
        chat.stop();
    });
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
        let number = self.exchanges.read_untracked().len();
        let model = untrack(|| self.source.chosen_model());
        let exchange = Exchange::begin(number, prompt, model);
        let (url, messages, signal) = (
            self.source.url(),
            self.messages(&exchange),
            controller.signal(),
        );
        self.exchanges.write().push(exchange.clone());
        self.controller.set(Some(controller));
        spawn_local(async move {
            let show = |reasoning: &str, answer: &str| {
                append(&exchange.reasoning, reasoning);
                append(&exchange.answer, answer);
                exchange.heard_at.set(now());
            };
            let result = model::ask(&url, &messages, &signal, show).await;
            // The chat's page has been left.
            if self.controller.is_disposed() {
                return;
            }
            exchange.problem.set(result.err().map(|problem| {
                if signal.aborted() {
                    STOPPED.into()
                } else {
                    problem
                }
            }));
            exchange.is_open.set(false);
            self.controller.set(None);
            self.keep();
        });
    }

    /// Keeps the conversation for as long as the tab is open.
    fn keep(self) {
        let exchanges = self.exchanges.read_untracked();
        let transcripts: Vec<_> = exchanges.iter().map(Exchange::transcript).collect();
        tab::write(CONVERSATION, &transcripts);
    }

    /// A real model is not shown what the simulation said.
    fn messages(self, next: &Exchange) -> Vec<Value> {
        let message = |role: &str, content: &str| json!({"role": role, "content": content});
        let exchanges = self.exchanges.read_untracked();
        let earlier = exchanges
            .iter()
            .filter(|past| past.model.is_some() && !past.answer.read_untracked().is_empty());
        let earlier = earlier.flat_map(|past| {
            [
                message("user", &past.prompt),
                message("assistant", &past.answer.read_untracked()),
            ]
        });
        earlier.chain([message("user", &next.prompt)]).collect()
    }
}

fn append(text: &ArcRwSignal<String>, more: &str) {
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
