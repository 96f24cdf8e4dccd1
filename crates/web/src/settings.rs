//! The options of `init`, as the engine needs them.

use firstink_core::{CustomDialect, Options};
use wasm_bindgen::JsValue;

use crate::facts;
use crate::platform::call;
use crate::platform::js::{self, Js};

#[derive(Clone, Default)]
pub struct Settings(pub JsValue);

impl Settings {
    pub fn sample_rate(&self) -> f64 {
        self.number("sampleRate", 1.0)
    }

    pub fn timeline(&self) -> Options {
        let mut options = Options::default();
        options.stall_ms = self.number("stallMs", options.stall_ms);
        for fact in js::items(&facts::dialect_facts(&self.0)) {
            if !options
                .dialect
                .get_or_insert_with(CustomDialect::default)
                .describe(&fact.text("0"), &fact.text("1"))
            {
                self.explain("bad_dialect", &fact);
            }
        }
        options
    }

    /// Tells debug mode, if it is on, why something was not measured or not sent.
    pub fn explain(&self, reason: &str, subject: &JsValue) {
        self.0.invoke("explain", &[&reason.into(), subject]);
    }

    /// A number, or a string that holds one, as an attribute does.
    fn number(&self, name: &str, default: f64) -> f64 {
        call("parseFloat", &[&self.0.field(name)])
            .as_f64()
            .filter(|&number| number >= 0.0)
            .unwrap_or(default)
    }
}
