//! The browser, behind small helpers and handles. It all goes through `globalThis`, so the kit also
//! runs in a worker.

pub mod handles;
pub mod js;

use js::Js;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(thread_local_v2, js_name = globalThis)]
    static GLOBAL: JsValue;

    /// The page's monotonic clock.
    #[wasm_bindgen(js_namespace = performance)]
    pub fn now() -> f64;

    #[wasm_bindgen(js_namespace = crypto, js_name = getRandomValues)]
    fn fill_randomly(bytes: &mut [u8]);
}

pub fn global(name: &str) -> JsValue {
    GLOBAL.with(|global| global.field(name))
}

/// Calls a global function.
pub fn call(name: &str, arguments: &[&JsValue]) -> JsValue {
    GLOBAL.with(|global| global.invoke(name, arguments))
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

pub type Seed = [u8; 12];

/// `crypto.randomUUID` would need a secure context.
pub fn seed() -> Seed {
    let mut seed = Seed::default();
    fill_randomly(&mut seed);
    seed
}

pub fn hex(seed: Seed) -> String {
    let mut text = String::new();
    for byte in seed {
        for digit in [byte >> 4, byte & 15] {
            text.push(b"0123456789abcdef"[usize::from(digit)].into());
        }
    }
    text
}
