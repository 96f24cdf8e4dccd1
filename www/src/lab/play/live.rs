//! Writes a real model's answer down as a script while it arrives.

use leptos::task::spawn_local;
use serde_json::json;
use web_sys::AbortController;

use crate::lab::stream::{End, Finish, Script};
use crate::model;
use crate::timers::now;

/// Reads are kept this far apart, since two at one moment would be one chunk.
const APART_MS: f64 = 0.001;

/// A request under way. Dropping it closes the connection.
pub struct Live(AbortController);

impl Live {
    /// `edit` is given each change to make to the script, and `fail` the cause of a failure.
    pub fn ask(
        prompt: &str,
        edit: impl Fn(&dyn Fn(&mut Script)) + 'static,
        fail: impl FnOnce(String) + 'static,
    ) -> Option<Self> {
        let (controller, start) = (AbortController::new().ok()?, now());
        let (signal, messages) = (
            controller.signal(),
            [json!({"role": "user", "content": prompt})],
        );
        let stamp = move |script: &Script| (now() - start).max(script.last_ms() + APART_MS);
        spawn_local(async move {
            let result = model::ask(model::RELAY, &messages, &signal, |reasoning, answer| {
                if !signal.aborted() {
                    edit(&|script| script.push(stamp(script), reasoning, answer));
                }
            });
            let problem = result.await.err();
            let finish = match problem {
                Some(_) => Finish::Failed,
                None => Finish::Whole,
            };
            if !signal.aborted() {
                edit(&|script| {
                    script.end = Some(End {
                        at_ms: stamp(script),
                        finish,
                    })
                });
                problem.map(fail);
            }
        });
        Some(Self(controller))
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        self.0.abort();
    }
}
