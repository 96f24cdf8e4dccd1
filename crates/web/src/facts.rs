//! What the app, the browser and a response's headers say about an answer.

use firstink_core::{Field, Record, collapse_ids, read_server_timing};
use wasm_bindgen::prelude::*;

use crate::platform::js::{self, Js};

#[wasm_bindgen(module = "/js/facts.js")]
extern "C" {
    #[wasm_bindgen(js_name = labelFacts)]
    fn label_facts(labels: &JsValue) -> JsValue;

    #[wasm_bindgen(js_name = exchangeFacts)]
    fn exchange_facts(exchange: &JsValue) -> JsValue;

    /// Pairs of what is described and where it is found.
    #[wasm_bindgen(js_name = dialectFacts)]
    pub fn dialect_facts(options: &JsValue) -> JsValue;

    #[wasm_bindgen(js_name = turnName)]
    pub fn turn_name(draw: f64) -> JsValue;

    #[wasm_bindgen(js_name = pathOf)]
    fn path_of(url: &JsValue) -> JsValue;
}

/// Takes a list of `[field, value, tag]`.
fn add(facts: &JsValue, record: &mut Record) {
    for fact in js::items(facts) {
        match (Field::named(&fact.text("0")), fact.number("1")) {
            (Some(Field::Tags), _) => {
                record.set_entry(Field::Tags, &fact.text("2"), &fact.text("1"))
            }
            (Some(field), Some(number)) => record.set_number(field, number),
            (Some(field), None) => record.set_text(field, &fact.text("1")),
            (None, _) => {}
        }
    }
}

/// Adds the labels or the token counts that the app gives in `holder[name]`.
pub fn add_labels(holder: &JsValue, name: &str, record: &mut Record) {
    add(&label_facts(&holder.field(name)), record);
}

/// The path of a URL, with ids collapsed.
pub fn route_of(url: &JsValue) -> String {
    collapse_ids(&js::string(&path_of(url)))
}

pub fn header(exchange: &JsValue, name: &str) -> String {
    js::string(&exchange.field("headers").ask("get", name))
}

/// Adds the record's id, the browser, the request's ids and the server's timings.
pub fn add_exchange(exchange: &JsValue, record: &mut Record) {
    let timing = header(exchange, "server-timing");
    read_server_timing(&timing, record);
    add(&exchange_facts(exchange), record);
    // Across origins a page reads only the headers that are exposed, so these may well be there.
    if exchange.text("type") == "cors" {
        if record.get(Field::RequestId).is_none() {
            record.set_missing(Field::RequestId, "cross_origin");
        }
        if timing.is_empty() && record.get(Field::ServerFirstTokenMs).is_none() {
            record.set_missing(Field::ServerFirstTokenMs, "cross_origin");
        }
    }
}
