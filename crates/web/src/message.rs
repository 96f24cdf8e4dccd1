//! The messages that the tap and the loader send. `js/tap.js` is the other end.

use firstink_core::{Channel, Ending, Millis};
use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;

use crate::engine;
use crate::platform::js;

const GESTURE: u32 = 0;
pub const START: u32 = 1;
const HEAD: u32 = 2;
const CHUNK: u32 = 3;
const REASONING: u32 = 4;
const CONTENT: u32 = 5;
pub const CLOSED: u32 = 6;
const FAILED: u32 = 7;
pub const ABORTED: u32 = 8;
pub const SKIPPED: u32 = 9;
pub const CONFIGURE: u32 = 10;
const OVERFLOW: u32 = 11;
const FLUSH: u32 = 12;
pub const STOP: u32 = 13;

/// Takes one message, stamped with `performance.now()`. Returns whether more of that answer is wanted,
/// or that a flush was taken.
pub fn receive(kind: u32, id: u32, at: f64, data: &JsValue) -> bool {
    if kind == CONFIGURE {
        engine::start();
    }
    let mut is_wanted = false;
    engine::with(&mut |engine| {
        match kind {
            GESTURE => engine.gesture(at, data),
            START => engine.begin(id, at, data),
            HEAD => engine.head(id, at),
            REASONING | CONTENT => {
                let channel = if kind == CONTENT {
                    Channel::Content
                } else {
                    Channel::Reasoning
                };
                let text = js::string(data);
                engine.read(id, at, &|timeline, at: Millis| {
                    timeline.text(at, channel, &text)
                });
            }
            CLOSED => engine.end(id, at, Ending::Closed, data),
            FAILED => engine.end(id, at, Ending::Failed, data),
            ABORTED => engine.end(id, at, Ending::Aborted, data),
            SKIPPED => engine.dismiss(id, "body_used"),
            CONFIGURE => engine.configure(data),
            OVERFLOW => engine.overflow(at),
            FLUSH => engine.flush(data),
            STOP => engine.stop(data.is_truthy()),
            _ => {}
        }
        is_wanted = kind == FLUSH || engine.is_reading(id);
    });
    is_wanted
}

/// Takes one read of a body. Returns whether more are wanted.
pub fn receive_chunk(id: u32, at: f64, bytes: &[u8]) -> bool {
    let mut is_wanted = false;
    engine::with(&mut |engine| {
        is_wanted = if bytes.is_empty() {
            engine.is_reading(id)
        } else {
            engine.read(id, at, &|timeline, at| timeline.chunk(at, bytes))
        };
    });
    is_wanted
}

/// Takes any message as the tap sends it.
pub fn receive_from_tap(kind: u32, id: u32, at: f64, data: &JsValue) -> bool {
    match kind {
        CHUNK => receive_chunk(
            id,
            at,
            &data
                .as_string()
                .map_or_else(|| Uint8Array::new(data).to_vec(), String::into_bytes),
        ),
        _ => receive(kind, id, at, data),
    }
}
