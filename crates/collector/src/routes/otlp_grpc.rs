//! OTLP over gRPC. Its one call is unary, and its body passes the same limits as any other.

use std::future::ready;

use axum::Extension;
use axum::body::{Body, Bytes};
use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use http_body_util::{BodyExt, Full};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use crate::error::{ApiError, ErrorMessage};
use crate::ingest::sender_address;
use crate::otlp::export::Export;
use crate::otlp::{GRPC_EXPORT_PATH, protobuf};
use crate::pipeline::otlp_export;
use crate::state::Shared;

// These are gRPC's status codes.
const INVALID_ARGUMENT: &str = "3";
const PERMISSION_DENIED: &str = "7";
const UNAVAILABLE: &str = "14";
const UNAUTHENTICATED: &str = "16";

/// The first byte of a message that is not compressed.
const UNCOMPRESSED: u8 = 0;

const CONTENT_TYPE: (HeaderName, &str) = (header::CONTENT_TYPE, "application/grpc");

pub async fn export(State(collector): Shared, request: Request) -> Result<Response, ApiError> {
    let sender = sender_address(&request, collector.config.proxies);
    let parse = |message: &[u8]| Ok(Export::of(&protobuf::spans(message)?));
    let (export, _reservation) = collector.servers.read(request, sender, parse).await?;
    let unreadable = otlp_export::store(&collector, export, sender).await?;
    let reply = protobuf::reply(unreadable.as_ref());
    let mut framed = vec![UNCOMPRESSED];
    framed.extend((reply.len() as u32).to_be_bytes());
    framed.extend(reply);
    let mut trailers = HeaderMap::new();
    trailers.insert("grpc-status", HeaderValue::from(0));
    let body = Full::new(Bytes::from(framed)).with_trailers(ready(Some(Ok(trailers))));
    Ok(([CONTENT_TYPE], unreadable.map(Extension), Body::new(body)).into_response())
}

/// Turns the error of a gRPC call into a gRPC status, so that the client shows the cause and knows whether to retry.
pub async fn translate_error(request: Request, next: axum::middleware::Next) -> Response {
    let is_grpc = request.uri().path() == GRPC_EXPORT_PATH;
    let response = next.run(request).await;
    if !is_grpc {
        return response;
    }
    let Some(ErrorMessage(cause)) = response.extensions().get() else {
        return response;
    };
    let code = match response.status() {
        StatusCode::UNAUTHORIZED => UNAUTHENTICATED,
        StatusCode::FORBIDDEN => PERMISSION_DENIED,
        StatusCode::TOO_MANY_REQUESTS
        | StatusCode::SERVICE_UNAVAILABLE
        | StatusCode::REQUEST_TIMEOUT => UNAVAILABLE,
        _ => INVALID_ARGUMENT,
    };
    let message = utf8_percent_encode(cause, NON_ALPHANUMERIC).to_string();
    (
        [CONTENT_TYPE],
        [("grpc-status", code), ("grpc-message", &message)],
    )
        .into_response()
}
