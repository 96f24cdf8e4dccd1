//! The kit's files and its beacons, on the app's own origin. The files come from this binary, so no
//! page waits for the collector.

use std::net::IpAddr;
use std::time::Duration;

use firstink_assets::KIT;
use http::{HeaderMap, Method, Request, Response, StatusCode, header};
use http_body_util::{BodyExt, Limited};
use hyper::body::Incoming;
use tokio::time::timeout;

use super::PREFIX;
use crate::headers::{FORWARDED_FOR, FORWARDED_HOST, add_forwarded_for, text};
use crate::{Body, Edge, refusal, whole};

/// Ten times the kit's largest batch.
const MAX_BEACON_BYTES: usize = 256 << 10;
const BEACON_WITHIN: Duration = Duration::from_secs(20);

pub async fn serve_kit(edge: &Edge, request: Request<Incoming>, peer: IpAddr) -> Response<Body> {
    let path = &request.uri().path()[PREFIX.len()..];
    match (request.method(), KIT.iter().find(|file| file.path == path)) {
        (&Method::GET | &Method::HEAD, Some(file)) => file.respond(request.headers()).map(whole),
        (&Method::POST, _) if path == "v1/beacon" => relay_beacon(edge, request, peer).await,
        _ => refusal(
            StatusCode::NOT_FOUND,
            "not_found",
            "the edge serves only the kit and its beacons here",
        ),
    }
}

async fn relay_beacon(edge: &Edge, request: Request<Incoming>, peer: IpAddr) -> Response<Body> {
    let (head, body) = request.into_parts();
    if !is_from_own_page(&head.headers) {
        return refusal(
            StatusCode::FORBIDDEN,
            "other_origin",
            "the edge relays beacons only from the pages that it serves",
        );
    }
    let Ok(Ok(body)) = timeout(
        BEACON_WITHIN,
        Limited::new(body, MAX_BEACON_BYTES).collect(),
    )
    .await
    else {
        let message = format!(
            "a beacon must have at most {MAX_BEACON_BYTES} bytes, and come within {BEACON_WITHIN:?}"
        );
        return refusal(StatusCode::PAYLOAD_TOO_LARGE, "too_large", &message);
    };
    // No cookie of the app's goes on.
    let mut headers: HeaderMap = head
        .headers
        .get_all(FORWARDED_FOR)
        .iter()
        .map(|value| (FORWARDED_FOR, value.clone()))
        .collect();
    add_forwarded_for(&mut headers, peer);
    match edge
        .collector
        .post("/v1/beacon", headers, body.to_bytes())
        .await
    {
        Ok(reply) => {
            let mut response = Response::new(whole(reply.body().clone()));
            *response.status_mut() = reply.status();
            let passed = [header::CONTENT_TYPE, header::RETRY_AFTER].into_iter();
            response.headers_mut().extend(
                passed.filter_map(|name| Some((name.clone(), reply.headers().get(name)?.clone()))),
            );
            response
        }
        // The kit keeps the beacon and tries again.
        Err(_) => refusal(
            StatusCode::SERVICE_UNAVAILABLE,
            "collector_unreachable",
            "the collector did not answer",
        ),
    }
}

fn is_from_own_page(headers: &HeaderMap) -> bool {
    let origin = text(headers, header::ORIGIN)
        .split_once("://")
        .map(|(_, host)| host);
    let is_own =
        |origin| [text(headers, header::HOST), text(headers, FORWARDED_HOST)].contains(&origin);
    text(headers, "sec-fetch-site") == "same-origin"
        || !headers.contains_key(header::ORIGIN)
        || origin.is_some_and(is_own)
}
