//! An answer that a Rust front end reports itself.

use wasm_bindgen::JsValue;

use crate::message::{ABORTED, CLOSED, SKIPPED, START, receive, receive_chunk};
use crate::platform::js::{self, Js};
use crate::platform::now;

/// One answer, from [`Kit::start`](crate::Kit::start). Each call is stamped when it is made.
#[must_use = "the answer counts as aborted if this is dropped before `end`"]
pub struct Turn {
    id: u32,
}

impl Turn {
    pub(crate) fn start(id: u32, target: &str, labels: &[(&str, &str)]) -> Self {
        let given = js::object(&[]);
        labels
            .iter()
            .for_each(|&(name, value)| given.put(name, &value.into()));
        let details = [
            ("url", &"".into()),
            ("matched", &JsValue::TRUE),
            ("target", &target.into()),
            ("labels", &given),
        ];
        receive(START, id, now(), &js::object(&details));
        Self { id }
    }

    /// One read of the stream, in any known dialect.
    pub fn chunk(&self, bytes: &[u8]) {
        receive_chunk(self.id, now(), bytes);
    }

    /// The stream has closed. Its record follows once its text has stopped appearing.
    pub fn end(&self) {
        self.post(CLOSED);
    }

    /// Makes no record of this answer, unless that is finished already.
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
