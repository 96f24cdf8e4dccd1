//! OTLP's JSON encoding. Senders differ in whether they quote numbers and name enums, so both are read.

use std::sync::Arc;

use serde_json::Value;

use super::size::{MAX_VALUES, check_span_count, too_many_values};
use super::span::{Attributes, Event, Span, not_otlp};
use crate::error::ApiError;
use crate::ingest::has_more_values;

pub fn spans(body: &[u8]) -> Result<Vec<Span>, ApiError> {
    if has_more_values(body, MAX_VALUES) {
        return Err(too_many_values());
    }
    let json: Value = serde_json::from_slice(body).map_err(not_otlp)?;
    let is_empty_export = json.as_object().is_some_and(|members| members.is_empty());
    if !is_empty_export && !json["resourceSpans"].is_array() {
        return Err(not_otlp("it has no list `resourceSpans`"));
    }
    let mut spans = Vec::new();
    for source in items(&json["resourceSpans"]) {
        let resource = Arc::new(attributes(&source["resource"]));
        for scoped in items(&source["scopeSpans"]) {
            let scope: Arc<str> = text(&scoped["scope"]["name"]).into();
            check_span_count(spans.len() + items(&scoped["spans"]).count())?;
            spans.extend(items(&scoped["spans"]).map(|span| Span {
                trace_id: text(&span["traceId"]).to_ascii_lowercase(),
                id: text(&span["spanId"]).to_ascii_lowercase(),
                parent_id: text(&span["parentSpanId"]).to_ascii_lowercase(),
                name: text(&span["name"]),
                is_server: span["kind"] == 2 || span["kind"] == "SPAN_KIND_SERVER",
                has_failed: span["status"]["code"] == 2
                    || span["status"]["code"] == "STATUS_CODE_ERROR",
                start_ns: unsigned(&span["startTimeUnixNano"]).unwrap_or(0),
                end_ns: unsigned(&span["endTimeUnixNano"]).unwrap_or(0),
                attributes: attributes(span),
                resource: resource.clone(),
                scope: scope.clone(),
                events: items(&span["events"]).map(event).collect(),
                has_dropped_events: unsigned(&span["droppedEventsCount"]) > Some(0),
            }));
        }
    }
    Ok(spans)
}

fn text(json: &Value) -> String {
    json.as_str().unwrap_or_default().to_owned()
}

fn unsigned(json: &Value) -> Option<u64> {
    match json {
        Value::String(digits) => digits.parse().ok(),
        _ => json.as_u64().or(json.as_f64().map(|number| number as u64)),
    }
}

fn event(json: &Value) -> Event {
    Event {
        name: text(&json["name"]),
        time_ns: unsigned(&json["timeUnixNano"]).unwrap_or(0),
    }
}

fn items(json: &Value) -> impl Iterator<Item = &Value> {
    json.as_array().into_iter().flatten()
}

fn attributes(holder: &Value) -> Attributes {
    items(&holder["attributes"])
        .filter_map(|pair| Some((pair["key"].as_str()?.into(), scalar(&pair["value"])?)))
        .collect()
}

/// Reads a text or a number. Of a list it reads the first item.
fn scalar(any: &Value) -> Option<Value> {
    for kind in ["stringValue", "intValue", "doubleValue"] {
        if let Some(value) = any.get(kind) {
            return Some(value.clone());
        }
    }
    scalar(any["arrayValue"]["values"].get(0)?)
}
