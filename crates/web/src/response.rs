//! What a response's headers say.

use firstink_core::{Field, Record, read_server_timing};
use wasm_bindgen::JsValue;

use crate::platform::js::Js;

/// Where providers and proxies put a request's id, the most common first.
const ID_HEADERS: &str = "x-request-id request-id apim-request-id x-amzn-requestid mistral-correlation-id \
    x-generation-id x-ds-trace-id x-debug-trace-id x-litellm-call-id inference-id";

pub fn header(exchange: &JsValue, name: &str) -> String {
    exchange.field("headers").ask("get", name).as_string().unwrap_or_default()
}

/// Adds the request's ids and the server's timings to a record.
pub fn describe(exchange: &JsValue, record: &mut Record) {
    let timing = header(exchange, "server-timing");
    read_server_timing(&timing, record);
    let id = ID_HEADERS.split_ascii_whitespace().map(|name| header(exchange, name)).find(|id| !id.is_empty());
    record.set_text(Field::RequestId, &id.unwrap_or_default());
    record.set_text(Field::TraceId, exchange.text("traceparent").get(3..35).unwrap_or_default());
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
