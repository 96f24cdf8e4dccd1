//! The options of `init`, as the engine needs them.

use firstink_core::CustomDialect;
use wasm_bindgen::JsValue;

use crate::platform::js::{self, Js};
use crate::platform::{construct, global};

#[derive(Clone, Default)]
pub struct Settings(pub JsValue);

impl Settings {
    /// Where beacons go; empty if nowhere. `endpoint` is the collector, or its beacon route.
    pub fn beacon_url(&self) -> String {
        const ROUTE: &str = "/v1/beacon";
        let endpoint = self.0.field("endpoint");
        if !endpoint.is_truthy() {
            return String::new();
        }
        let url = construct("URL", &[&endpoint, &global("location")]);
        let mut path = url.text("pathname");
        if !path.ends_with(ROUTE) {
            if path.as_bytes().last() == Some(&b'/') {
                path.pop();
            }
            path.push_str(ROUTE);
            url.put("pathname", &path.into());
        }
        url.text("href")
    }

    pub fn sample_rate(&self) -> f64 {
        self.positive("sampleRate").unwrap_or(1.0).min(1.0)
    }

    pub fn timeline(&self) -> firstink_core::Options {
        let mut options = firstink_core::Options::default();
        options.stall_ms = self.positive("stallMs").unwrap_or(options.stall_ms);
        options.dialect = self.0.flag("dialect").then(|| self.dialect());
        options
    }

    fn dialect(&self) -> CustomDialect {
        let mut dialect = CustomDialect::default();
        js::each_entry(&js::unless_json(self.0.field("dialect")), &mut |what, places| {
            // One place, or a list of them.
            for place in js::items(&js::array(&[&places]).invoke("flat", &[])) {
                if !dialect.describe(what, &place.as_string().unwrap_or_default()) {
                    self.explain("bad_dialect", &what.into());
                }
            }
        });
        dialect
    }

    /// Tells debug mode, if it is on, why something was not measured or not sent.
    pub fn explain(&self, reason: &str, subject: &JsValue) {
        self.0.invoke("explain", &[&reason.into(), subject]);
    }

    /// A number, or a string that holds one, as an attribute does.
    fn positive(&self, name: &str) -> Option<f64> {
        crate::platform::call("parseFloat", &[&self.0.field(name)]).as_f64().filter(|&number| number >= 0.0)
    }
}
