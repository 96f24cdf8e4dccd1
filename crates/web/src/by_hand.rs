//! An answer that a Rust front end reports itself.

use std::collections::BTreeMap;

use serde::Serialize;
use wasm_bindgen::JsValue;

use crate::browser::{next_id, now, to_js};
use crate::message::{ABORTED, CLOSED, SKIPPED, START, receive, receive_chunk};

/// What the loader sends for `ink.start`.
#[derive(Serialize)]
struct Details<'a> {
    url: &'a str,
    matched: bool,
    target: &'a str,
    labels: BTreeMap<&'a str, &'a str>,
}

/// One answer that the app reports itself, from [`Kit::start`](crate::Kit::start).
///
/// ```no_run
/// use firstink_web::{Kit, Options};
///
/// let kit = Kit::install(Options::default());
///
/// // Start the turn when the request is sent.
/// let turn = kit.start("#answer", &[("model", "local")]);
/// // Report each read as it arrives, and then show its text in `#answer`.
/// turn.chunk(b"data: {\"choices\":[{\"delta\":{\"content\":\"Hello\"}}]}\n\n");
/// turn.chunk(b"data: [DONE]\n\n");
/// turn.end();
/// ```
///
/// The kit takes the time of each call as the time of its event.
#[must_use = "the answer counts as aborted if this is dropped before `end`"]
pub struct Turn {
    id: u32,
}

impl Turn {
    pub(crate) fn start(target: &str, labels: &[(&str, &str)]) -> Self {
        let details = Details {
            url: "",
            matched: true,
            target,
            labels: labels.iter().copied().collect(),
        };
        let id = next_id();
        receive(START, id, now(), &to_js(&details));
        Self { id }
    }

    /// Reports one read of the stream, in any known dialect.
    pub fn chunk(&self, bytes: &[u8]) {
        receive_chunk(self.id, now(), bytes);
    }

    /// Reports that the stream has closed. The record follows once the text has stopped appearing.
    pub fn end(&self) {
        self.post(CLOSED);
    }

    /// Makes no record of this answer, unless the record is finished already.
    pub fn discard(self) {
        self.post(SKIPPED);
    }

    fn post(&self, kind: u32) {
        receive(kind, self.id, now(), &JsValue::UNDEFINED);
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        self.post(ABORTED);
    }
}
