//! An ordinary streaming chat. It tells the kit nothing: the kit taps its `fetch` and watches its page.

use firstink_core::{Channel, Ending, Field, Millis, Options, Outcome, Timeline};
use leptos::prelude::*;
use leptos::task::spawn_local;
use serde_json::{Value, json};
use web_sys::{AbortController, AbortSignal};

use crate::chat::source::Source;
use crate::http;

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
    Chat { exchanges: RwSignal::default(), controller: RwSignal::new_local(None), source }
}

impl Chat {
    pub fn is_busy(self) -> bool {
        self.controller.read().is_some()
    }

    pub fn stop(self) {
        self.controller.read_untracked().iter().for_each(AbortController::abort);
    }

    pub fn send(self, prompt: String) {
        let Ok(controller) = AbortController::new() else { return };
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
        let (url, body, signal) =
            (self.source.url(), json!({"messages": self.messages(&exchange)}), controller.signal());
        self.exchanges.write().push(exchange.clone());
        self.controller.set(Some(controller));
        spawn_local(async move {
            let result = receive(&url, &body, &signal, &exchange).await;
            exchange
                .problem
                .set(result.err().map(|problem| if signal.aborted() { "Stopped.".into() } else { problem }));
            exchange.is_open.set(false);
            self.controller.set(None);
        });
    }

    /// A real model is not shown what the simulation said.
    fn messages(self, next: &Exchange) -> Vec<Value> {
        let message = |role: &str, content: &str| json!({"role": role, "content": content});
        let exchanges = self.exchanges.read_untracked();
        let earlier = exchanges.iter().filter(|past| !past.is_simulated && !past.answer.read_untracked().is_empty());
        let earlier = earlier
            .flat_map(|past| [message("user", &past.prompt), message("assistant", &past.answer.read_untracked())]);
        earlier.chain([message("user", &next.prompt)]).collect()
    }
}

async fn receive(url: &str, body: &Value, signal: &AbortSignal, exchange: &Exchange) -> Result<(), String> {
    let response = http::post_json(url, body, signal)
        .await
        .map_err(|_| "The demo's server did not answer. Is it still running?")?;
    if !response.ok() {
        let reply: Value =
            http::text(&response).await.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default();
        return Err(format!(
            "HTTP {}: {}",
            response.status(),
            reply["error"]["message"].as_str().unwrap_or("the request failed")
        ));
    }
    // The core serves as the chat's parser here. Its times are not used.
    let mut parser = Timeline::new(Options::default());
    let show = |parser: &Timeline| {
        append(exchange.reasoning, parser.latest(Channel::Reasoning));
        append(exchange.answer, parser.latest(Channel::Content));
    };
    let reading = http::read_body(&response, |bytes| {
        parser.chunk(Millis(0.0), bytes);
        show(&parser);
    });
    let ending = if reading.await.is_ok() { Ending::Closed } else { Ending::Failed };
    parser.close();
    show(&parser);
    let record = parser.finish(Millis(0.0), ending);
    match record.outcome() {
        Some(Outcome::Completed) if record.text(Field::Dialect).is_some() => Ok(()),
        Some(Outcome::Completed) => Err("The upstream did not answer with a model's stream. Check its URL.".into()),
        Some(Outcome::Error) => {
            Err(format!("The model reported an error ({}).", record.text(Field::ErrorType).unwrap_or_default()))
        }
        _ => Err("The stream broke off.".into()),
    }
}

fn append(text: RwSignal<String>, more: &str) {
    let more = if text.read_untracked().is_empty() { more.trim_start() } else { more };
    if !more.is_empty() {
        text.write().push_str(more);
    }
}
