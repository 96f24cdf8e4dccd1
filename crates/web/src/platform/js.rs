//! JavaScript values by name. A `web-sys` binding for
//! each would cost an import and a shim, and much of what is read here comes from the app and may be
//! anything. Nothing throws: what is absent or fails is `undefined`.

use js_sys::{Array, Object};
use wasm_bindgen::prelude::*;

#[wasm_bindgen(module = "/js/values.js")]
extern "C" {
    fn field(object: &JsValue, name: &str) -> JsValue;
    fn invoke(object: &JsValue, method: &str, arguments: &JsValue) -> JsValue;
}

pub trait Js {
    fn field(&self, name: &str) -> JsValue;
    fn put(&self, name: &str, value: &JsValue);
    fn invoke(&self, method: &str, arguments: &[&JsValue]) -> JsValue;

    fn number(&self, name: &str) -> Option<f64> {
        self.field(name).as_f64()
    }

    /// Empty if the field is not a string.
    fn text(&self, name: &str) -> String {
        string(&self.field(name))
    }

    fn flag(&self, name: &str) -> bool {
        self.field(name).is_truthy()
    }

    /// Calls a method that takes one string.
    fn ask(&self, method: &str, argument: &str) -> JsValue {
        self.invoke(method, &[&argument.into()])
    }
}

impl Js for JsValue {
    fn field(&self, name: &str) -> JsValue {
        field(self, name)
    }

    fn put(&self, name: &str, value: &JsValue) {
        super::global("Reflect").invoke("set", &[self, &name.into(), value]);
    }

    fn invoke(&self, method: &str, arguments: &[&JsValue]) -> JsValue {
        invoke(self, method, &array(arguments))
    }
}

/// Empty if the value is not a string.
pub fn string(value: &JsValue) -> String {
    value.as_string().unwrap_or_default()
}

pub fn array(items: &[&JsValue]) -> JsValue {
    let array = Array::new();
    for item in items {
        array.push(item);
    }
    array.into()
}

pub fn object(fields: &[(&str, &JsValue)]) -> JsValue {
    let object = JsValue::from(Object::new());
    for (name, value) in fields {
        object.put(name, value);
    }
    object
}

/// Parses JSON. For fixed options it is also the smallest way to build them.
pub fn parse(json: &str) -> JsValue {
    super::global("JSON").ask("parse", json)
}

/// The items of an array or of anything like one.
pub fn items(list: &JsValue) -> impl Iterator<Item = JsValue> + '_ {
    (0..length(list)).map(|index| item(list, index))
}

pub fn length(list: &JsValue) -> u32 {
    if list.is_object() {
        list.unchecked_ref::<Array>().length()
    } else {
        0
    }
}

pub fn item(list: &JsValue, index: u32) -> JsValue {
    list.unchecked_ref::<Array>().get(index)
}
