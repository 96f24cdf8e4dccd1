//! OTLP over gRPC. Its one call is unary, and its body passes the same limits as any other.

use std::future::ready;

use axum::Extension;
use axum::body::{Body, Bytes};
use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use http_body_util::{BodyExt, Full};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::export::Export;
use super::protobuf;
use crate::error::Cause;
use crate::ingest::address;
use crate::{Refusal, Shared};

pub const EXPORT_PATH: &str = "/opentelemetry.proto.collector.trace.v1.TraceService/Export";

/// The flag for compression, and the message's length.
pub const PREFIX_BYTES: usize = 5;

const CONTENT_TYPE: (HeaderName, &str) = (header::CONTENT_TYPE, "application/grpc");

pub async fn export(State(collector): Shared, request: Request) -> Result<Response, Refusal> {
    let sender = address(&request, collector.config.proxies);
    let parse = |message: &[u8]| Ok(Export::of(&protobuf::spans(message)?));
    let (export, _room) = collector.servers.read(request, sender, parse).await?;
    let unreadable = export.store(&collector, sender).await?;
    let reply = protobuf::reply(unreadable.as_ref());
    let framed = [&[0][..], &(reply.len() as u32).to_be_bytes(), &reply].concat();
    let mut trailers = HeaderMap::new();
    trailers.insert("grpc-status", HeaderValue::from(0));
    let body = Full::new(Bytes::from(framed)).with_trailers(ready(Some(Ok(trailers))));
    Ok(([CONTENT_TYPE], unreadable.map(Extension), Body::new(body)).into_response())
}

/// Gives a refusal of a gRPC call the form in which its client shows the cause, and knows whether to try again.
pub async fn translate_refusal(request: Request, next: axum::middleware::Next) -> Response {
    let is_grpc = request.uri().path() == EXPORT_PATH;
    let response = next.run(request).await;
    let Some(Cause(cause)) = response.extensions().get().filter(|_| is_grpc) else {
        return response;
    };
    let code = match response.status() {
        StatusCode::UNAUTHORIZED => "16",
        StatusCode::FORBIDDEN => "7",
        StatusCode::TOO_MANY_REQUESTS
        | StatusCode::SERVICE_UNAVAILABLE
        | StatusCode::REQUEST_TIMEOUT => "14",
        _ => "3",
    };
    let message = utf8_percent_encode(cause, NON_ALPHANUMERIC).to_string();
    (
        [CONTENT_TYPE],
        [("grpc-status", code), ("grpc-message", &message)],
    )
        .into_response()
}
