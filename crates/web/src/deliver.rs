//! Hands finished records to the page and to the collector.

use firstink_core::Record;
use js_sys::Function;
use wasm_bindgen::prelude::*;

use crate::record_object::object_of;
use crate::settings::Settings;

#[wasm_bindgen(module = "/js/deliver.js")]
extern "C" {
    #[wasm_bindgen(js_name = deliverFinal)]
    fn deliver_final(settings: &Settings, record: JsValue, outbox: &Outbox, start_at: f64);

    #[wasm_bindgen(js_name = deliverProvisional)]
    fn deliver_provisional(settings: &Settings, record: JsValue, outbox: &Outbox);
}

#[wasm_bindgen(module = "/js/outbox.js")]
extern "C" {
    pub type Outbox;

    #[wasm_bindgen(js_name = createOutbox)]
    pub fn create_outbox() -> Outbox;

    /// Returns the URL that beacons go to.
    #[wasm_bindgen(method)]
    pub fn configure(this: &Outbox, settings: &Settings) -> String;

    /// Sends all waiting records at once, because the page may be about to close.
    #[wasm_bindgen(method, js_name = sendAll)]
    pub fn send_all(this: &Outbox);

    /// Calls `done` after one attempt to send all waiting records.
    #[wasm_bindgen(method)]
    pub fn flush(this: &Outbox, done: &Function);

    #[wasm_bindgen(method)]
    pub fn clear(this: &Outbox);
}

impl Outbox {
    /// Sends a record, and tells the page of it. `start_at` is on the page's clock.
    pub fn deliver(&self, settings: &Settings, record: &Record, start_at: f64) {
        deliver_final(settings, object_of(record), self, start_at);
    }

    /// Sends a record in case the page never comes back. The final record replaces it.
    pub fn deliver_provisional(&self, settings: &Settings, record: &Record) {
        deliver_provisional(settings, object_of(record), self);
    }
}
