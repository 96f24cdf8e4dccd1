//! Values that last as long as the tab: across the app's pages, a reload, and Back.

use leptos::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen(module = "/js/tab.js")]
extern "C" {
    #[wasm_bindgen(js_name = keptText)]
    fn kept_text(name: &str) -> Option<String>;

    #[wasm_bindgen(js_name = keepText)]
    fn keep_text(name: &str, text: &str);
}

pub fn read<T: DeserializeOwned>(name: &str) -> Option<T> {
    serde_json::from_slice(kept_text(name)?.as_bytes()).ok()
}

pub fn write(name: &str, value: &impl Serialize) {
    if let Ok(json) = serde_json::to_string(value) {
        keep_text(name, &json);
    }
}

/// A signal that starts with the value that it last had in this tab, or else with `initial`.
pub fn kept<T>(name: &'static str, initial: T) -> RwSignal<T>
where
    T: Serialize + DeserializeOwned + Send + Sync + 'static,
{
    let value = RwSignal::new(read(name).unwrap_or(initial));
    Effect::new(move || write(name, &*value.read()));
    value
}
