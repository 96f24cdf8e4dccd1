//! Small services of the browser.

use js_sys::Promise;
use leptos::prelude::window;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Element, Storage};

#[wasm_bindgen(module = "/js/page.js")]
extern "C" {
    #[wasm_bindgen(js_name = holdAnimations)]
    pub fn hold_animations(element: &Element, ms: f64);

    #[wasm_bindgen(js_name = saveFile)]
    pub fn save_file(name: &str, text: &str);

    #[wasm_bindgen(js_name = copyText)]
    fn copy_text(text: &str) -> Promise;
}

/// Copies text to the clipboard, and resolves to whether that worked.
/// Copying starts before the future is polled, because browsers allow it only during a click.
pub fn copy(text: &str) -> impl Future<Output = bool> + use<> {
    let copying = JsFuture::from(copy_text(text));
    async { copying.await.is_ok_and(|is_copied| is_copied.is_truthy()) }
}

/// Whether a media query holds.
pub fn prefers(query: &str) -> bool {
    let list = window().match_media(query).ok().flatten();
    list.is_some_and(|list| list.matches())
}

fn local_storage() -> Option<Storage> {
    window().local_storage().ok().flatten()
}

/// Reads a text from `localStorage`.
pub fn recall(key: &str) -> Option<String> {
    local_storage()?.get_item(key).ok().flatten()
}

/// Writes a text to `localStorage`. Returns false if the storage is full or forbidden.
pub fn remember(key: &str, text: &str) -> bool {
    local_storage().is_some_and(|storage| storage.set_item(key, text).is_ok())
}
