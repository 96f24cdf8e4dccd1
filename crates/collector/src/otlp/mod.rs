//! OpenTelemetry's protocol. `POST /v1/traces` takes it over HTTP, as protobuf or JSON.

mod call;
mod export;
mod first_chunk;
pub mod forward;
pub mod grpc;
pub mod handover;
mod json;
mod name;
mod protobuf;
mod role;
pub mod sending;
mod size;
mod span;
pub mod traces;
mod waiting;

use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use export::Export;
use serde_json::json;

use crate::arrivals::Unreadable;
use crate::ingest::address;
use crate::{Refusal, Shared};

const PROTOBUF: &str = "application/x-protobuf";

/// Only a model call that cannot be read counts as rejected.
pub async fn over_http(State(collector): Shared, request: Request) -> Result<Response, Refusal> {
    let content_type = request
        .headers()
        .get(header::CONTENT_TYPE)
        .and_then(|value| value.to_str().ok())
        .unwrap_or_default();
    let is_json = match content_type.split(';').next().unwrap_or_default().trim() {
        "application/json" => true,
        PROTOBUF | "application/protobuf" => false,
        _ => {
            let cause = format!("the Content-Type must be {PROTOBUF} or application/json");
            return Err(Refusal(StatusCode::UNSUPPORTED_MEDIA_TYPE, cause));
        }
    };
    let sender = address(&request, collector.config.proxies);
    let decode = if is_json {
        json::spans
    } else {
        protobuf::spans
    };
    let parse = move |body: &[u8]| Ok(Export::of(&decode(body)?));
    let (export, _room) = collector.servers.read(request, sender, parse).await?;
    let unreadable = export.store(&collector, sender).await?;
    let reply = match &unreadable {
        _ if !is_json => {
            let content_type = [(header::CONTENT_TYPE, PROTOBUF)];
            (content_type, protobuf::reply(unreadable.as_ref())).into_response()
        }
        None => Json(json!({})).into_response(),
        Some(Unreadable { count, cause }) => {
            let partial = json!({"rejectedSpans": count, "errorMessage": cause});
            Json(json!({"partialSuccess": partial})).into_response()
        }
    };
    Ok((unreadable.map(Extension), reply).into_response())
}
