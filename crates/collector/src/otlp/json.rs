//! OTLP's JSON encoding. Senders differ in whether they quote numbers and name enums, so both are read.

use std::sync::Arc;

use serde_json::Value;

use super::size::{MAX_VALUES, check_span_count, too_many_values};
use super::span::{Attributes, Span, not_otlp};
use crate::Refusal;
use crate::ingest::has_more_values;

pub(super) fn spans(body: &[u8]) -> Result<Vec<Span>, Refusal> {
    if has_more_values(body, MAX_VALUES) {
        return Err(too_many_values());
    }
    let json: Value = serde_json::from_slice(body).map_err(not_otlp)?;
    if !json["resourceSpans"].is_array()
        && json.as_object().is_none_or(|members| !members.is_empty())
    {
        return Err(not_otlp("it has no list `resourceSpans`"));
    }
    let text = |json: &Value| json.as_str().unwrap_or_default().to_owned();
    let whole = |json: &Value| {
        json.as_u64()
            .or(json.as_f64().map(|ns| ns as u64))
            .or_else(|| json.as_str()?.parse().ok())
    };
    let event = |event: &Value| {
        (
            text(&event["name"]),
            whole(&event["timeUnixNano"]).unwrap_or(0),
        )
    };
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
                start_ns: whole(&span["startTimeUnixNano"]).unwrap_or(0),
                end_ns: whole(&span["endTimeUnixNano"]).unwrap_or(0),
                attributes: attributes(span),
                resource: resource.clone(),
                scope: scope.clone(),
                events: items(&span["events"]).map(event).collect(),
                has_dropped_events: whole(&span["droppedEventsCount"]) > Some(0),
            }));
        }
    }
    Ok(spans)
}

fn items(json: &Value) -> impl Iterator<Item = &Value> {
    json.as_array().into_iter().flatten()
}

fn attributes(holder: &Value) -> Attributes {
    items(&holder["attributes"])
        .filter_map(|pair| Some((pair["key"].as_str()?.into(), plain(&pair["value"])?)))
        .collect()
}

fn plain(any: &Value) -> Option<Value> {
    let own = ["stringValue", "intValue", "doubleValue"]
        .iter()
        .find_map(|kind| any.get(kind))
        .cloned();
    own.or_else(|| plain(any["arrayValue"]["values"].get(0)?))
}
