//! The browser, behind small helpers and handles. It all goes through `globalThis`, so the kit also
//! runs in a worker.

pub mod handles;
pub mod js;

use js::Js;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = valueOf, js_namespace = globalThis)]
    fn global_this() -> JsValue;

    /// The page's monotonic clock.
    #[wasm_bindgen(js_namespace = performance)]
    pub fn now() -> f64;
}

pub fn global(name: &str) -> JsValue {
    global_this().field(name)
}

/// Calls a global function.
pub fn call(name: &str, arguments: &[&JsValue]) -> JsValue {
    global_this().invoke(name, arguments)
}

/// Calls a global constructor.
pub fn construct(name: &str, arguments: &[&JsValue]) -> JsValue {
    global("Reflect").invoke("construct", &[&global(name), &js::array(arguments)])
}

pub fn is_hidden() -> bool {
    global("document").flag("hidden")
}

/// How far the wall clock is ahead of [`now`].
pub fn wall_offset_ms() -> f64 {
    js_sys::Date::now() - now()
}
