//! Hands a finished record to the page. This runs the app's code, so the engine is not borrowed.

use firstink_core::{Record, Value};
use wasm_bindgen::prelude::*;

use crate::platform::js::{self, Js};
use crate::settings::Settings;

#[wasm_bindgen(module = "/js/deliver.js")]
extern "C" {
    #[wasm_bindgen(catch, js_name = handOver)]
    fn hand_over(options: &JsValue, record: &JsValue, start_at: f64, is_final: bool) -> Result<JsValue, JsValue>;
}

pub struct Delivery {
    pub record: Record,
    /// When the request started, on the page's clock.
    pub start_at: f64,
    /// Otherwise it is a stand-in, sent in case the page never comes back.
    pub is_final: bool,
}

impl Delivery {
    /// Returns the JSON for the beacon, unless the app has dropped the record.
    pub fn hand_over(&self, settings: &Settings) -> Option<String> {
        hand_over(&settings.0, &to_js(&self.record), self.start_at, self.is_final).ok()?.as_string()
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
                entries.iter().for_each(|(key, value)| map.put(key, &value.into()));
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
