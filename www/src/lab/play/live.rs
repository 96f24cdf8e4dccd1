//! Writes a real model's answer down as a script while it arrives.

use leptos::task::spawn_local;
use serde_json::json;
use web_sys::AbortController;

use crate::lab::stream::{End, Finish, Script};
use crate::model;
use crate::timers::now;

/// Reads are kept this far apart, since two at one moment would be one chunk.
const MIN_GAP_MS: f64 = 0.001;

/// A request under way. Dropping it closes the connection.
pub struct LiveRequest(AbortController);

impl LiveRequest {
    /// Sends a prompt to the model. `edit` is called with each change to make to the script, and `fail`
    /// with the cause if the request fails.
    pub fn ask(
        prompt: &str,
        edit: impl Fn(&dyn Fn(&mut Script)) + 'static,
        fail: impl FnOnce(String) + 'static,
    ) -> Option<Self> {
        let controller = AbortController::new().ok()?;
        let start = now();
        let signal = controller.signal();
        let messages = [json!({"role": "user", "content": prompt})];
        let stamp = move |script: &Script| (now() - start).max(script.last_ms() + MIN_GAP_MS);
        spawn_local(async move {
            let on_text = |reasoning: &str, answer: &str| {
                if !signal.aborted() {
                    edit(&|script| script.push(stamp(script), reasoning, answer));
                }
            };
            let result = model::ask(model::RELAY, &messages, &signal, on_text).await;
            if signal.aborted() {
                return;
            }
            let finish = match result {
                Ok(()) => Finish::Whole,
                Err(_) => Finish::Failed,
            };
            edit(&|script| {
                let at_ms = stamp(script);
                script.end = Some(End { at_ms, finish });
            });
            if let Err(problem) = result {
                fail(problem);
            }
        });
        Some(Self(controller))
    }
}

impl Drop for LiveRequest {
    fn drop(&mut self) {
        self.0.abort();
    }
}
