//! The kit's files and its beacons, on the app's own origin. The files come from this binary, so no
//! page waits for the collector.

use std::net::IpAddr;
use std::time::Duration;

use bytes::Bytes;
use firstink_assets::KIT;
use http::{HeaderMap, Method, Request, Response, StatusCode, header};
use http_body_util::{BodyExt, Limited};
use hyper::body::Incoming;
use tokio::time::timeout;

use crate::body::{Body, error_response, full_body};
use crate::headers::{FORWARDED_FOR, FORWARDED_HOST, add_forwarded_for, text};
use crate::state::Edge;

/// The edge itself answers the paths that start with this.
pub const PREFIX: &str = "/__firstink/";

/// Ten times the kit's largest batch.
const MAX_BEACON_BYTES: usize = 256 << 10;
const BEACON_TIMEOUT: Duration = Duration::from_secs(20);

pub async fn serve_kit(edge: &Edge, request: Request<Incoming>, peer: IpAddr) -> Response<Body> {
    let path = &request.uri().path()[PREFIX.len()..];
    match (request.method(), KIT.iter().find(|file| file.path == path)) {
        (&Method::GET | &Method::HEAD, Some(file)) => {
            file.respond(request.headers()).map(full_body)
        }
        (&Method::POST, _) if path == "v1/beacon" => relay_beacon(edge, request, peer).await,
        _ => error_response(
            StatusCode::NOT_FOUND,
            "not_found",
            "the edge serves only the kit and its beacons here",
        ),
    }
}

async fn relay_beacon(edge: &Edge, request: Request<Incoming>, peer: IpAddr) -> Response<Body> {
    let (head, body) = request.into_parts();
    if !is_from_own_page(&head.headers) {
        return error_response(
            StatusCode::FORBIDDEN,
            "other_origin",
            "the edge relays beacons only from the pages that it serves",
        );
    }
    let reading = Limited::new(body, MAX_BEACON_BYTES).collect();
    let Ok(Ok(body)) = timeout(BEACON_TIMEOUT, reading).await else {
        let message = format!(
            "a beacon must have at most {MAX_BEACON_BYTES} bytes, and come within {BEACON_TIMEOUT:?}"
        );
        return error_response(StatusCode::PAYLOAD_TOO_LARGE, "too_large", &message);
    };
    // Only the client's address is passed on, so that none of the app's cookies reaches the collector.
    let mut headers = HeaderMap::new();
    for value in head.headers.get_all(FORWARDED_FOR) {
        headers.append(FORWARDED_FOR, value.clone());
    }
    add_forwarded_for(&mut headers, peer);
    let posting = edge.collector.post("/v1/beacon", headers, body.to_bytes());
    match posting.await {
        Ok(reply) => response_for_page(&reply),
        // The kit keeps the beacon and tries again.
        Err(_) => error_response(
            StatusCode::SERVICE_UNAVAILABLE,
            "collector_unreachable",
            "the collector did not answer",
        ),
    }
}

fn response_for_page(reply: &Response<Bytes>) -> Response<Body> {
    let mut response = Response::new(full_body(reply.body().clone()));
    *response.status_mut() = reply.status();
    for name in [header::CONTENT_TYPE, header::RETRY_AFTER] {
        if let Some(value) = reply.headers().get(&name) {
            response.headers_mut().insert(name, value.clone());
        }
    }
    response
}

fn is_from_own_page(headers: &HeaderMap) -> bool {
    if text(headers, "sec-fetch-site") == "same-origin" || !headers.contains_key(header::ORIGIN) {
        return true;
    }
    let Some((_, origin_host)) = text(headers, header::ORIGIN).split_once("://") else {
        return false;
    };
    origin_host == text(headers, header::HOST) || origin_host == text(headers, FORWARDED_HOST)
}
