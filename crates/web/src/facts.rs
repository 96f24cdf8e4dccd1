//! What the app, the browser and a response's headers say about an answer.

use firstink_core::{Field, Record, Role, read_server_timing};
use wasm_bindgen::prelude::*;

use crate::exchange::Exchange;
use crate::trace::add_trace;

#[wasm_bindgen(module = "/js/facts.js")]
extern "C" {
    /// The value of one field, or of one tag.
    pub type Fact;

    #[wasm_bindgen(method, getter)]
    pub fn name(this: &Fact) -> String;

    #[wasm_bindgen(method, getter)]
    pub fn value(this: &Fact) -> String;

    #[wasm_bindgen(method, getter)]
    fn tag(this: &Fact) -> Option<String>;

    #[wasm_bindgen(js_name = labelFacts)]
    fn label_facts(labels: &JsValue) -> Vec<Fact>;

    #[wasm_bindgen(js_name = visitFacts)]
    fn visit_facts() -> Vec<Fact>;

    #[wasm_bindgen(js_name = exchangeFacts)]
    fn exchange_facts(exchange: &Exchange) -> Vec<Fact>;

    /// Lists the `dialect` option. A fact's name is what is described, and its value says where in an
    /// event that is found.
    #[wasm_bindgen(js_name = dialectFacts)]
    pub fn dialect_facts(options: &JsValue) -> Vec<Fact>;

    /// A random id, which is the same each time for the same object.
    #[wasm_bindgen(js_name = recordIdOf)]
    pub fn record_id_of(owner: &JsValue) -> String;

    #[wasm_bindgen(js_name = turnName)]
    pub fn turn_name(draw: f64) -> String;
}

fn add(fact: &Fact, field: Field, record: &mut Record) {
    let value = fact.value();
    if let Some(tag) = fact.tag() {
        record.set_entry(field, &tag, &value);
    } else if field.is_numeric() {
        record.set_number(field, js_sys::parse_float(&value));
    } else {
        record.set_text(field, &value);
    }
}

/// Adds those of the facts that name a field, and that `is_allowed` accepts.
fn add_all(facts: Vec<Fact>, is_allowed: fn(Field) -> bool, record: &mut Record) {
    for fact in facts {
        if let Some(field) = Field::named(&fact.name()).filter(|&it| is_allowed(it)) {
            add(&fact, field, record);
        }
    }
}

fn any_field(_: Field) -> bool {
    true
}

/// An app may describe its request, but may not give a measurement.
fn is_set_by_apps(field: Field) -> bool {
    use Field::{
        Experiment, Model, Page, Phase, PredictedMs, RequestId, Route, Step, Tags, TraceId, TurnId,
        UnitBucket,
    };
    matches!(
        field.role(),
        Role::AppLabel | Role::Setting | Role::TokenCount
    ) || matches!(
        field,
        Model | Route | Page | Experiment | UnitBucket | Phase | Tags
    ) || matches!(field, RequestId | TraceId | TurnId | Step | PredictedMs)
}

/// Adds the labels or the token counts that the app gives.
pub fn add_labels(labels: &JsValue, record: &mut Record) {
    add_all(label_facts(labels), is_set_by_apps, record);
}

/// Adds the visit's id, the browser and the device.
pub fn add_visit(record: &mut Record) {
    add_all(visit_facts(), any_field, record);
}

/// Adds the request's ids and the server's timings.
pub fn add_exchange(exchange: &Exchange, record: &mut Record) {
    let timing = exchange.header("server-timing");
    read_server_timing(&timing, record);
    add_all(exchange_facts(exchange), any_field, record);
    add_trace(exchange, &timing, record);
    // Across origins a page can read only the exposed headers, so the server may have sent these.
    if exchange.response_type().as_deref() == Some("cors") {
        if record.get(Field::RequestId).is_none() {
            record.set_missing(Field::RequestId, "cross_origin");
        }
        if timing.is_empty() && record.get(Field::ServerFirstTokenMs).is_none() {
            record.set_missing(Field::ServerFirstTokenMs, "cross_origin");
        }
    }
}
