//! The kit for Rust front ends: the same tap and the same engine, with no loader between them.

use firstink_core::Record;
use wasm_bindgen::prelude::*;

use crate::by_hand::Turn;
use crate::engine;
use crate::message::{CONFIGURE, START, STOP, receive, receive_from_tap};
use crate::platform::js::{self, Js};
use crate::platform::now;

#[wasm_bindgen(module = "/js/tap.js")]
extern "C" {
    fn listen(listener: &JsValue) -> JsValue;

    #[wasm_bindgen(js_name = nextId)]
    fn next_id() -> u32;
}

/// Settings of a [`Kit`].
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Options {
    endpoint: Option<String>,
    target: Option<String>,
    matches: Vec<String>,
    ignored: Vec<String>,
    labels: Vec<(String, String)>,
    sample_rate: Option<f64>,
}

impl Options {
    /// The collector's URL. Without one, no beacon is sent.
    pub fn endpoint(self, url: &str) -> Self {
        Self {
            endpoint: Some(url.into()),
            ..self
        }
    }

    /// A selector for where answers appear. By default the whole page is watched.
    pub fn target(self, selector: &str) -> Self {
        Self {
            target: Some(selector.into()),
            ..self
        }
    }

    /// Measures requests whose URL contains this text, whatever they answer.
    pub fn matching(mut self, text: &str) -> Self {
        self.matches.push(text.into());
        self
    }

    /// Passes over requests whose URL contains this text, such as those that are reported by hand.
    pub fn ignoring(mut self, text: &str) -> Self {
        self.ignored.push(text.into());
        self
    }

    /// Sets a label, such as `surface` or `variant`, on every record.
    pub fn label(mut self, name: &str, value: &str) -> Self {
        self.labels.push((name.into(), value.into()));
        self
    }

    /// The share of turns that make a record, from 0 to 1.
    pub fn sample_rate(self, rate: f64) -> Self {
        Self {
            sample_rate: Some(rate),
            ..self
        }
    }

    fn to_js(&self) -> JsValue {
        let labels = js::object(&[]);
        self.labels
            .iter()
            .for_each(|(name, value)| labels.put(name, &value.into()));
        js::object(&[
            ("endpoint", &self.endpoint.as_deref().into()),
            ("target", &self.target.as_deref().into()),
            ("sampleRate", &self.sample_rate.into()),
            ("labels", &labels),
        ])
    }
}

type Tap = Closure<dyn Fn(u32, u32, f64, JsValue) -> bool>;

/// Measures the model streams that the page fetches. Keep one for the life of the app.
#[must_use = "measuring stops, and `fetch` is restored, when this is dropped"]
pub struct Kit {
    unlisten: JsValue,
    options: JsValue,
    on_final: Option<Closure<dyn Fn(String)>>,
    _tap: Tap,
}

impl Kit {
    /// Taps `fetch`. Call it before anything else takes a reference to that function.
    pub fn install(options: Options) -> Self {
        let js_options = options.to_js();
        receive(CONFIGURE, 0, now(), &js_options);
        let tap = Tap::new(move |kind, id, at, data: JsValue| {
            let starts_any_of = |texts: &[String]| {
                kind == START && texts.iter().any(|text| data.text("url").contains(text))
            };
            if starts_any_of(&options.ignored) {
                return false;
            }
            if starts_any_of(&options.matches) {
                data.put("matched", &JsValue::TRUE);
            }
            receive_from_tap(kind, id, at, &data)
        });
        Self {
            unlisten: listen(tap.as_ref()),
            options: js_options,
            on_final: None,
            _tap: tap,
        }
    }

    /// Calls `callback` with each finished record, in place of any earlier callback.
    pub fn on_record(&mut self, callback: impl Fn(&Record) + 'static) {
        let on_final = self.on_final.insert(Closure::new(move |json: String| {
            if let Some(record) = serde_json::from_str(&json)
                .ok()
                .and_then(|json| Record::from_json(&json).ok())
            {
                callback(&record);
            }
        }));
        self.options.put("onFinal", on_final.as_ref());
    }

    /// Begins an answer that does not come through `fetch`. `target` is a selector for where it will
    /// appear. Answers that are given one `turn_id` share a click.
    pub fn start(&self, target: &str, labels: &[(&str, &str)]) -> Turn {
        Turn::start(next_id(), target, labels)
    }

    /// The records of the answers under way, oldest first, as they stand now. One whose stream is
    /// still open has no outcome.
    pub fn under_way(&self) -> Vec<Record> {
        let mut records = Vec::new();
        engine::with(&mut |engine| records = engine.under_way());
        records
    }
}

impl Drop for Kit {
    fn drop(&mut self) {
        self.options.put("onFinal", &JsValue::UNDEFINED);
        self.unlisten.invoke("call", &[]);
        receive(STOP, 0, now(), &JsValue::UNDEFINED);
    }
}
