//! A record as the plain JavaScript object that its JSON would give. `serde-wasm-bindgen` gives the
//! same object, but adds 3 KB to the module that every page loads.

use firstink_core::{Beat, Record, Value};
use js_sys::{Array, Object};
use wasm_bindgen::prelude::*;

pub fn object_of(record: &Record) -> JsValue {
    let entries = Array::new();
    for (field, value) in record.iter() {
        entries.push(&Array::of2(&field.name().into(), &value_of(value)));
    }
    object_with(&entries)
}

fn value_of(value: &Value) -> JsValue {
    match value {
        Value::Number(number) => (*number).into(),
        Value::Text(text) => text.into(),
        Value::Map(map) => {
            let entries = map
                .iter()
                .map(|(key, text)| Array::of2(&key.into(), &text.into()));
            object_with(&entries.collect())
        }
        Value::Rhythm(beats) => beats.iter().map(array_of).collect::<Array>().into(),
        // Only a server's record has spans.
        _ => JsValue::UNDEFINED,
    }
}

fn array_of(beat: &Beat) -> Array {
    beat.to_array().into_iter().map(JsValue::from).collect()
}

fn object_with(entries: &Array) -> JsValue {
    Object::from_entries(entries).unwrap_throw().into()
}
