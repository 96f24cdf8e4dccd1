//! The page's clock and global object. All this also works in a worker, which has no `window`.

use js_sys::Function;
use serde::Serialize;
use serde_wasm_bindgen::Serializer;
use wasm_bindgen::prelude::*;
use web_sys::{Document, EventTarget};

#[wasm_bindgen]
extern "C" {
    /// The page's monotonic clock.
    #[wasm_bindgen(js_namespace = performance)]
    pub fn now() -> f64;

    #[wasm_bindgen(thread_local_v2, js_name = globalThis)]
    static GLOBAL: Global;

    #[wasm_bindgen(extends = EventTarget)]
    type Global;

    #[wasm_bindgen(method, getter)]
    fn document(this: &Global) -> Option<Document>;

    #[wasm_bindgen(method, getter)]
    fn location(this: &Global) -> web_sys::Location;
}

#[wasm_bindgen(module = "/js/tap/hub.js")]
extern "C" {
    #[wasm_bindgen(catch, js_name = outsideZone)]
    fn run_outside_zone(work: &mut dyn FnMut()) -> Result<(), JsValue>;

    /// An id that no connection and no other answer has.
    #[wasm_bindgen(js_name = nextId)]
    pub fn next_id() -> u32;
}

/// Runs `work` outside the app's zone, so that its timers and listeners cost an Angular app nothing.
/// Whatever it throws is returned, and so never reaches the app.
pub fn outside_zone(mut work: impl FnMut()) -> Result<(), JsValue> {
    run_outside_zone(&mut work)
}

/// Returns the page's document, or `None` in a worker.
pub fn document() -> Option<Document> {
    GLOBAL.with(Global::document)
}

pub fn is_hidden() -> bool {
    document().is_some_and(|document| document.hidden())
}

/// The page's whole address.
pub fn address() -> String {
    GLOBAL.with(Global::location).href().unwrap_or_default()
}

/// How far the wall clock is ahead of [`now`].
pub fn wall_offset_ms() -> f64 {
    js_sys::Date::now() - now()
}

/// A Rust value as the plain JavaScript object that its JSON would give.
pub fn to_js(value: &impl Serialize) -> JsValue {
    value
        .serialize(&Serializer::json_compatible())
        .unwrap_throw()
}

/// The `useCapture` argument of `addEventListener`.
const CAPTURE: bool = true;

/// Listens on the global object, in the capture phase, so that no handler of the app can stop it.
#[must_use = "listening stops when this is dropped"]
pub struct Listener {
    event: &'static str,
    callback: Function,
}

impl Listener {
    pub fn new(event: &'static str, callback: Function) -> Self {
        GLOBAL
            .with(|global| {
                global.add_event_listener_with_callback_and_bool(event, &callback, CAPTURE)
            })
            .unwrap_throw();
        Self { event, callback }
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        let Self { event, callback } = self;
        GLOBAL
            .with(|global| {
                global.remove_event_listener_with_callback_and_bool(event, callback, CAPTURE)
            })
            .unwrap_throw();
    }
}
