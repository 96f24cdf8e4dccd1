//! OTLP's binary encoding.

use std::sync::Arc;

use opentelemetry_proto::tonic::collector::trace::v1::{
    ExportTracePartialSuccess, ExportTraceServiceRequest, ExportTraceServiceResponse,
};
use opentelemetry_proto::tonic::common::v1::any_value::Value as Any;
use opentelemetry_proto::tonic::common::v1::{AnyValue, KeyValue};
use opentelemetry_proto::tonic::trace::v1::span::SpanKind;
use opentelemetry_proto::tonic::trace::v1::status::StatusCode;
use prost::Message;
use serde_json::Value;

use super::size::check_protobuf;
use super::span::{Attributes, Event, Span, not_otlp};
use crate::arrivals::Unreadable;
use crate::error::ApiError;

pub fn spans(body: &[u8]) -> Result<Vec<Span>, ApiError> {
    check_protobuf(body)?;
    let hex = |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02x}")).collect();
    let mut spans = Vec::new();
    let export = ExportTraceServiceRequest::decode(body).map_err(not_otlp)?;
    for source in export.resource_spans {
        let resource = Arc::new(attributes(source.resource.unwrap_or_default().attributes));
        for scoped in source.scope_spans {
            let scope: Arc<str> = scoped.scope.unwrap_or_default().name.into();
            spans.extend(scoped.spans.into_iter().map(|span| {
                Span {
                    trace_id: hex(&span.trace_id),
                    id: hex(&span.span_id),
                    parent_id: hex(&span.parent_span_id),
                    is_server: span.kind() == SpanKind::Server,
                    has_failed: span
                        .status
                        .is_some_and(|status| status.code() == StatusCode::Error),
                    name: span.name,
                    start_ns: span.start_time_unix_nano,
                    end_ns: span.end_time_unix_nano,
                    attributes: attributes(span.attributes),
                    resource: resource.clone(),
                    scope: scope.clone(),
                    events: span
                        .events
                        .into_iter()
                        .map(|it| Event {
                            name: it.name,
                            time_ns: it.time_unix_nano,
                        })
                        .collect(),
                    has_dropped_events: span.dropped_events_count > 0,
                }
            }));
        }
    }
    Ok(spans)
}

fn attributes(pairs: Vec<KeyValue>) -> Attributes {
    pairs
        .into_iter()
        .filter_map(|pair| Some((pair.key, scalar(pair.value?)?)))
        .collect()
}

fn scalar(any: AnyValue) -> Option<Value> {
    match any.value? {
        Any::StringValue(text) => Some(text.into()),
        Any::IntValue(number) => Some(number.into()),
        Any::DoubleValue(number) => Some(number.into()),
        Any::ArrayValue(list) => scalar(list.values.into_iter().next()?),
        _ => None,
    }
}

pub fn reply(unreadable: Option<&Unreadable>) -> Vec<u8> {
    let partial_success = unreadable.map(|it| ExportTracePartialSuccess {
        rejected_spans: it.count as i64,
        error_message: it.cause.clone(),
    });
    ExportTraceServiceResponse { partial_success }.encode_to_vec()
}
