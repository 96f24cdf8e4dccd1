//! The messages that the taps and the loader send. `js/tap/hub.js` is the other end.

use firstink_core::{Channel, Ending};
use wasm_bindgen::prelude::*;

use crate::answer::Read;
use crate::engine::{self, Engine};
use crate::interest::Interest;

const GESTURE: u32 = 0;
pub const START: u32 = 1;
const HEAD: u32 = 2;
pub const CHUNK: u32 = 3;
const REASONING: u32 = 4;
const CONTENT: u32 = 5;
pub const CLOSED: u32 = 6;
const FAILED: u32 = 7;
pub const ABORTED: u32 = 8;
pub const SKIPPED: u32 = 9;
pub const CONFIGURE: u32 = 10;
const OVERFLOW: u32 = 11;
pub const FLUSH: u32 = 12;
pub const STOP: u32 = 13;
const SENT: u32 = 14;
const TIMED_OUT: u32 = 15;

/// Takes any message except a chunk. `at` is from `performance.now()`.
pub fn receive(kind: u32, id: u32, at: f64, data: &JsValue) -> Interest {
    if kind == CONFIGURE {
        engine::start();
    }
    let mut interest = Interest::None;
    engine::guarded(&mut |engine| interest = dispatch(engine, kind, id, at, data));
    interest
}

/// Takes one read of a body, or one message of a socket.
pub fn receive_chunk(id: u32, at: f64, bytes: &[u8]) -> Interest {
    let mut interest = Interest::None;
    engine::with(&mut |engine| interest = engine.read(id, at, Read::Bytes(bytes)));
    interest
}

fn dispatch(engine: &mut Engine, kind: u32, id: u32, at: f64, data: &JsValue) -> Interest {
    let text = || data.as_string().unwrap_or_default();
    let stated = data.is_object().then(|| data.unchecked_ref());
    match kind {
        HEAD => return engine.head(id, at),
        SENT => return engine.sent(id, at, data),
        REASONING => return engine.read(id, at, Read::Text(Channel::Reasoning, &text())),
        CONTENT => return engine.read(id, at, Read::Text(Channel::Content, &text())),
        GESTURE => engine.gesture(at, data.unchecked_ref()),
        START => engine.begin(id, at, data.unchecked_ref()),
        CLOSED => engine.end(id, at, Ending::Closed, stated),
        FAILED => engine.end(id, at, Ending::Failed, None),
        ABORTED => engine.end(id, at, Ending::Aborted, None),
        TIMED_OUT => engine.end(id, at, Ending::TimedOut, None),
        SKIPPED => engine.skip(id, at),
        CONFIGURE => engine.configure(data.unchecked_ref()),
        OVERFLOW => engine.overflow(at),
        FLUSH => engine.flush(data.unchecked_ref()),
        // The loader says `true` when consent is withdrawn.
        STOP if data.is_truthy() => engine.discard_all(),
        STOP => engine.stop(),
        _ => {}
    }
    Interest::All
}
