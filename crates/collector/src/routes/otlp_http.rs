//! `POST /v1/traces`: OTLP over HTTP, as protobuf or JSON.

use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use serde_json::json;

use crate::arrivals::Unreadable;
use crate::error::ApiError;
use crate::ingest::sender_address;
use crate::otlp::export::Export;
use crate::otlp::{PROTOBUF, json, protobuf};
use crate::pipeline::otlp_export;
use crate::state::Shared;

/// Only a model call that cannot be read counts as a rejected span.
pub async fn export(State(collector): Shared, request: Request) -> Result<Response, ApiError> {
    let encoding = Encoding::of(&request)?;
    let sender = sender_address(&request, collector.config.proxies);
    let parse = move |body: &[u8]| encoding.decode(body);
    let (export, _reservation) = collector.servers.read(request, sender, parse).await?;
    let unreadable = otlp_export::store(&collector, export, sender).await?;
    let reply = encoding.reply(unreadable.as_ref());
    Ok((unreadable.map(Extension), reply).into_response())
}

#[derive(Clone, Copy)]
enum Encoding {
    Json,
    Protobuf,
}

impl Encoding {
    fn of(request: &Request) -> Result<Self, ApiError> {
        let content_type = request
            .headers()
            .get(header::CONTENT_TYPE)
            .and_then(|value| value.to_str().ok())
            .unwrap_or_default();
        match content_type.split(';').next().unwrap_or_default().trim() {
            "application/json" => Ok(Self::Json),
            PROTOBUF | "application/protobuf" => Ok(Self::Protobuf),
            _ => {
                let cause = format!("the Content-Type must be {PROTOBUF} or application/json");
                Err(ApiError::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, cause))
            }
        }
    }

    fn decode(self, body: &[u8]) -> Result<Export, ApiError> {
        let spans = match self {
            Self::Json => json::spans(body)?,
            Self::Protobuf => protobuf::spans(body)?,
        };
        Ok(Export::of(&spans))
    }

    fn reply(self, unreadable: Option<&Unreadable>) -> Response {
        match (self, unreadable) {
            (Self::Protobuf, _) => {
                let content_type = [(header::CONTENT_TYPE, PROTOBUF)];
                (content_type, protobuf::reply(unreadable)).into_response()
            }
            (Self::Json, None) => Json(json!({})).into_response(),
            (Self::Json, Some(Unreadable { count, cause })) => {
                let partial = json!({"rejectedSpans": count, "errorMessage": cause});
                Json(json!({"partialSuccess": partial})).into_response()
            }
        }
    }
}
