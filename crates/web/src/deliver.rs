//! Hands a finished record to the page. This runs the app's code, so the engine is not borrowed.

use firstink_core::{Field, Record, Value};
use wasm_bindgen::JsValue;

use crate::platform::js::{self, Js};
use crate::platform::{call, construct, global};
use crate::settings::Settings;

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
        let mut record = to_js(&self.record);
        let verdict = settings.0.invoke("onRecord", &[&record]);
        if verdict.is_null() || verdict.as_bool() == Some(false) {
            return None;
        }
        // `records.push(record)` and the like return something too, but nothing with an id.
        if verdict.flag("id") {
            record = verdict;
        }
        let json = global("JSON").invoke("stringify", &[&record]).as_string();
        if self.is_final {
            self.show_in_devtools();
            call(
                "dispatchEvent",
                &[&construct("CustomEvent", &[&"firstink:record".into(), &js::object(&[("detail", &record)])])],
            );
        }
        json
    }

    /// Only the last answer's entries stay in the page's buffer, which has no limit of its own.
    fn show_in_devtools(&self) {
        let performance = global("performance");
        let at = |field| self.record.number(field).map(|ms| self.start_at + ms);
        let click = self.start_at - self.record.number(Field::LeadMs).unwrap_or(0.0);
        let shown = at(Field::FirstPaintMs).or(at(Field::FirstContentMs));
        for (name, start, end) in [
            ("firstink:waiting", Some(click), shown.or(at(Field::TotalMs))),
            ("firstink:thinking", at(Field::FirstReasoningMs), at(Field::FirstContentMs)),
            ("firstink:reading", shown, at(Field::LastPaintMs).or(at(Field::LastTokenMs))),
        ] {
            performance.ask("clearMeasures", name);
            if let (Some(start), Some(end)) = (start, end) {
                performance
                    .invoke("measure", &[&name.into(), &js::object(&[("start", &start.into()), ("end", &end.into())])]);
            }
        }
        for field in [
            Field::FirstChunkMs,
            Field::FirstTokenMs,
            Field::FirstContentMs,
            Field::FirstFeedbackMs,
            Field::FirstPaintMs,
        ] {
            let mut name = String::from("firstink:");
            name.push_str(field.name().strip_suffix("_ms").unwrap_or_default());
            performance.ask("clearMarks", &name);
            if let Some(at) = at(field) {
                performance.invoke("mark", &[&name.into(), &js::object(&[("startTime", &at.into())])]);
            }
        }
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
