//! `POST /v1/traces`: OTLP over HTTP, as protobuf or JSON.

mod gen_ai;
mod json;
mod protobuf;

use std::collections::HashMap;
use std::sync::Arc;

use axum::Json;
use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use crate::ingest::{address, store};
use crate::{Refusal, Shared};

const PROTOBUF: &str = "application/x-protobuf";

/// Texts, numbers, and of a list its first item.
type Attributes = HashMap<String, Value>;

/// What we need of a span, whichever way it was encoded.
struct Span {
    /// In lower-case hex.
    trace_id: String,
    id: String,
    parent_id: String,
    name: String,
    is_server: bool,
    has_failed: bool,
    start_ns: u64,
    end_ns: u64,
    attributes: Attributes,
    resource: Arc<Attributes>,
    scope: String,
}

/// Spans that are of no model call are passed over, and not counted as rejected.
pub async fn traces(State(collector): Shared, request: Request) -> Result<Response, Refusal> {
    let content_type = request
        .headers()
        .get(header::CONTENT_TYPE)
        .and_then(|value| value.to_str().ok())
        .unwrap_or_default();
    let is_json = match content_type.split(';').next().unwrap_or_default().trim() {
        "application/json" => true,
        PROTOBUF | "application/protobuf" => false,
        _ => {
            let cause = format!(
                "the Content-Type must be {PROTOBUF} or application/json; gRPC is not supported"
            );
            return Err(Refusal(StatusCode::UNSUPPORTED_MEDIA_TYPE, cause));
        }
    };
    let sender = address(&request, collector.config.proxies);
    let parse = move |body: &[u8]| {
        let spans = if is_json {
            json::spans(body)
        } else {
            protobuf::spans(body)
        };
        Ok(gen_ai::records(&spans.map_err(|cause| {
            Refusal::bad_request(format!("the body is not an OTLP trace export: {cause}"))
        })?))
    };
    let (found, _room) = collector.servers.read(request, parse).await?;
    let rejected = store(&collector, &collector.servers, sender, found)
        .await?
        .rejected;
    let partial = rejected
        .first()
        .map(|first| (rejected.len() as i64, first.error.clone()));
    Ok(match (is_json, partial) {
        (false, partial) => {
            ([(header::CONTENT_TYPE, PROTOBUF)], protobuf::reply(partial)).into_response()
        }
        (true, None) => Json(json!({})).into_response(),
        (true, Some((count, cause))) => {
            Json(json!({"partialSuccess": {"rejectedSpans": count, "errorMessage": cause}}))
                .into_response()
        }
    })
}
