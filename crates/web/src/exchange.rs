//! The objects in which the taps and the loader describe a request and its end. `js/tap/hub.js` has the
//! same types.

use firstink_core::collapse_ids;
use wasm_bindgen::prelude::*;

use crate::screen::Target;

#[wasm_bindgen]
extern "C" {
    /// A request, and its response once that has come.
    #[derive(Clone)]
    pub type Exchange;

    /// The URL is empty for an answer that is reported by hand.
    #[wasm_bindgen(method, getter)]
    pub fn url(this: &Exchange) -> String;

    #[wasm_bindgen(method, getter)]
    pub fn method(this: &Exchange) -> Option<String>;

    #[wasm_bindgen(method, getter = known)]
    pub fn is_known(this: &Exchange) -> bool;

    #[wasm_bindgen(method, getter = matched)]
    pub fn is_matched(this: &Exchange) -> Option<bool>;

    #[wasm_bindgen(method, setter = matched)]
    pub fn set_matched(this: &Exchange, is_matched: bool);

    #[wasm_bindgen(method, getter = ignored)]
    pub fn is_ignored(this: &Exchange) -> bool;

    #[wasm_bindgen(method, setter = ignored)]
    pub fn set_ignored(this: &Exchange, is_ignored: bool);

    #[wasm_bindgen(method, getter = shared)]
    pub fn is_shared(this: &Exchange) -> bool;

    #[wasm_bindgen(method, getter = streams)]
    pub fn is_stream(this: &Exchange) -> bool;

    #[wasm_bindgen(method, getter)]
    pub fn status(this: &Exchange) -> Option<u16>;

    /// The response's type, such as `cors`.
    #[wasm_bindgen(method, getter = type)]
    pub fn response_type(this: &Exchange) -> Option<String>;

    /// The header that the kit adds, unless the request has one.
    #[wasm_bindgen(method, getter)]
    pub fn traceparent(this: &Exchange) -> Option<String>;

    #[wasm_bindgen(method, setter)]
    pub fn set_traceparent(this: &Exchange, header: &str);

    /// Whether the loader has taken the request for a model's, or `None` if the loader has not said.
    #[wasm_bindgen(method, getter = traced)]
    pub fn is_traced(this: &Exchange) -> Option<bool>;

    /// The request's headers, once it has been sent.
    #[wasm_bindgen(method, getter = sent)]
    pub fn sent_headers(this: &Exchange) -> JsValue;

    /// What the app gave to `ink.start`.
    #[wasm_bindgen(method, getter)]
    pub fn labels(this: &Exchange) -> JsValue;

    #[wasm_bindgen(method, getter)]
    pub fn target(this: &Exchange) -> Option<Target>;

    /// What the app gave to `turn.end`.
    pub type StatedEnd;

    #[wasm_bindgen(method, getter)]
    pub fn outcome(this: &StatedEnd) -> JsValue;

    #[wasm_bindgen(method, getter)]
    pub fn status(this: &StatedEnd) -> JsValue;

    #[wasm_bindgen(method, getter)]
    pub fn usage(this: &StatedEnd) -> JsValue;
}

#[wasm_bindgen(module = "/js/facts.js")]
extern "C" {
    /// Returns a URL's path. It is empty for `blob:` and `data:`, whose path is their content.
    #[wasm_bindgen(js_name = pathOf)]
    pub fn path_of(url: &str) -> String;

    #[wasm_bindgen(js_name = headerOf)]
    fn header_of(exchange: &Exchange, name: &str) -> String;
}

impl Exchange {
    /// Returns a response header. It is empty if there is no such header, or the page may not read it.
    pub fn header(&self, name: &str) -> String {
        header_of(self, name)
    }

    /// The method and the path without ids. This never leaves the page.
    pub fn route(&self) -> String {
        self.method().unwrap_or_default() + &collapse_ids(&path_of(&self.url()))
    }

    pub fn has_error_status(&self) -> bool {
        self.status().is_some_and(|status| status >= 400)
    }
}
