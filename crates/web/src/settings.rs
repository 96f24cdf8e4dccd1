//! The options of `init`, as the engine needs them.

use firstink_core::{CustomDialect, Options, Timeline};
use js_sys::Object;
use wasm_bindgen::prelude::*;

use crate::facts::dialect_facts;
use crate::screen::Target;

#[wasm_bindgen]
extern "C" {
    /// The `Options` of `pkg/types/index.d.ts`. When they come from the script tag, each is a string.
    #[derive(Clone)]
    pub type Settings;

    #[wasm_bindgen(method, getter)]
    pub fn labels(this: &Settings) -> JsValue;

    #[wasm_bindgen(method, getter = target)]
    fn given_target(this: &Settings) -> Option<Target>;

    #[wasm_bindgen(method, getter = sampleRate)]
    fn given_sample_rate(this: &Settings) -> JsValue;

    #[wasm_bindgen(method, getter = stallMs)]
    fn given_stall_ms(this: &Settings) -> JsValue;

    #[wasm_bindgen(method, getter)]
    fn transports(this: &Settings) -> JsValue;

    /// The `explain` function, which is set only while debug mode or the overlay is on.
    #[wasm_bindgen(method, getter = explain)]
    fn explainer(this: &Settings) -> JsValue;

    #[wasm_bindgen(method, js_name = explain)]
    fn call_explainer(this: &Settings, reason: &str, subject: &JsValue);

    #[wasm_bindgen(js_name = parseFloat)]
    fn parse_float(value: &JsValue) -> f64;
}

impl Default for Settings {
    fn default() -> Self {
        Object::new().unchecked_into()
    }
}

impl Settings {
    pub fn sample_rate(&self) -> f64 {
        number_in(&self.given_sample_rate()).unwrap_or(1.0)
    }

    pub fn target(&self) -> Option<Target> {
        self.given_target().filter(|target| target.is_truthy())
    }

    /// True if the app has set `transports`. Such an app expects answers on them, even without a
    /// gesture.
    pub fn names_transports(&self) -> bool {
        self.transports().is_truthy()
    }

    pub fn new_timeline(&self) -> Timeline {
        let mut options = Options::default();
        options.stall_ms = number_in(&self.given_stall_ms()).unwrap_or(options.stall_ms);
        for fact in dialect_facts(self) {
            let dialect = options.dialect.get_or_insert_with(CustomDialect::default);
            let place = fact.value();
            if !dialect.describe(&fact.name(), &place) {
                self.explain("bad_dialect", &fact.name().into());
            }
        }
        Timeline::new(options)
    }

    pub fn is_explaining(&self) -> bool {
        self.explainer().is_function()
    }

    /// Tells debug mode and the overlay, if they are on, why something was not measured.
    /// `pkg/src/reasons.js` has the words for each reason.
    pub fn explain(&self, reason: &str, subject: &JsValue) {
        if self.is_explaining() {
            self.call_explainer(reason, subject);
        }
    }
}

/// Reads a number that is not negative. The value may also be a string, as an attribute is.
fn number_in(value: &JsValue) -> Option<f64> {
    let number = parse_float(value);
    (number >= 0.0).then_some(number)
}
