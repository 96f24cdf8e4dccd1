//! Hands finished records to the page and to the collector.

use firstink_core::{Record, Value};
use wasm_bindgen::prelude::*;

use crate::platform::js::{self, Js};
use crate::settings::Settings;

#[wasm_bindgen(module = "/js/deliver.js")]
extern "C" {
    #[wasm_bindgen(js_name = handOver)]
    fn hand_over(
        options: &JsValue,
        record: &JsValue,
        start_at: f64,
        is_final: bool,
        outbox: &JsValue,
    );
}

#[wasm_bindgen(module = "/js/outbox.js")]
extern "C" {
    #[wasm_bindgen(js_name = createOutbox)]
    fn create_outbox() -> JsValue;
}

pub struct Outbox {
    inner: JsValue,
    /// Where beacons go.
    pub url: JsValue,
}

impl Outbox {
    pub fn new() -> Self {
        Self {
            inner: create_outbox(),
            url: JsValue::UNDEFINED,
        }
    }

    pub fn configure(&mut self, settings: &Settings) {
        self.url = self.inner.invoke("configure", &[&settings.0]);
    }

    /// `start_at` is on the page's clock. A record that is not final is sent in case the page never
    /// comes back.
    pub fn deliver(&self, settings: &Settings, record: &Record, start_at: f64, is_final: bool) {
        hand_over(&settings.0, &to_js(record), start_at, is_final, &self.inner);
    }

    /// Sends all that waits at once, because the page may be about to go.
    pub fn send_all(&self) {
        self.inner.invoke("sendAll", &[]);
    }

    /// Calls `done` after one attempt to send all that waits.
    pub fn flush(&self, done: &JsValue) {
        self.inner.invoke("flush", &[done]);
    }

    pub fn clear(&self) {
        self.inner.invoke("clear", &[]);
    }
}

fn to_js(record: &Record) -> JsValue {
    let object = js::object(&[]);
    for (field, value) in record.iter() {
        let value = match value {
            Value::Number(number) => (*number).into(),
            Value::Text(text) => text.into(),
            Value::Map(entries) => {
                let map = js::object(&[]);
                entries
                    .iter()
                    .for_each(|(key, value)| map.put(key, &value.into()));
                map
            }
            Value::Rhythm(beats) => {
                let list = js_sys::Array::new();
                for beat in beats {
                    let entry = js_sys::Array::new();
                    for number in beat.to_array() {
                        entry.push(&number.into());
                    }
                    list.push(&entry);
                }
                list.into()
            }
            _ => continue,
        };
        object.put(field.name(), &value);
    }
    object
}
