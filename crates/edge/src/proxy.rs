//! One request, there and back.

use std::error::Error;
use std::net::Ipv4Addr;
use std::sync::Arc;

use firstink_net::{Peer, causes};
use http::{Method, Request, Response, StatusCode, Version, header};
use http_body_util::BodyExt;
use hyper::body::Incoming;
use hyper::upgrade::{self, OnUpgrade};
use hyper_util::rt::TokioIo;
use tokio::time::timeout;

use crate::relay::Relay;
use crate::upstream::Upstream;
use crate::watch::Watch;
use crate::{Body, Edge, headers, health, host, inject, refusal, unpack};

pub async fn handle(
    edge: Arc<Edge>,
    upstream: Upstream,
    mut request: Request<Incoming>,
) -> Response<Body> {
    let settings = &edge.settings;
    let peer = request
        .extensions()
        .get()
        .map_or(Ipv4Addr::UNSPECIFIED.into(), |peer: &Peer| peer.0);
    if settings.inject.is_some() && request.uri().path().starts_with(inject::PREFIX) {
        return inject::serve_kit(&edge, request, peer).await;
    }
    // Only the path is taken from a request, so none can name another server.
    let path = request
        .uri()
        .path_and_query()
        .map(|path| path.as_str())
        .filter(|path| stays_within(path));
    let Some(uri) = path
        .and_then(|path| settings.upstream.join(path).ok())
        .filter(|_| request.method() != Method::CONNECT)
    else {
        return refusal(
            StatusCode::BAD_REQUEST,
            "bad_target",
            "the edge takes only paths, without `..`, for its one upstream",
        );
    };
    let id = headers::forward(request.headers_mut(), peer, settings);
    let public_host = headers::text(request.headers(), headers::FORWARDED_HOST).to_owned();
    if !settings.keeps_host {
        host::translate_origin(request.headers_mut(), &settings.upstream);
    }
    let mut watch = Watch::start(&edge, &request, &id);
    let page = settings
        .inject
        .as_ref()
        .and_then(|_| inject::Page::expect(&mut request));
    if request.method() == Method::POST
        || headers::text(request.headers(), header::ACCEPT).contains("event-stream")
    {
        headers::accept_only(request.headers_mut(), unpack::CODINGS);
    }
    let client_side = request
        .headers()
        .contains_key(header::UPGRADE)
        .then(|| upgrade::on(&mut request));
    (*request.uri_mut(), *request.version_mut()) = (uri, Version::HTTP_11);

    let failure = match timeout(settings.timeout, upstream.send(request)).await {
        Ok(Ok(response)) => Ok(response),
        Ok(Err(error)) if is_the_clients(&error) => {
            return refusal(
                StatusCode::BAD_REQUEST,
                "bad_body",
                "the request's body broke off",
            );
        }
        Ok(Err(error)) => Err((StatusCode::BAD_GATEWAY, health::UNREACHABLE, causes(&error))),
        Err(_) => Err((
            StatusCode::GATEWAY_TIMEOUT,
            health::TIMED_OUT,
            format!("no headers within {:?}", settings.timeout),
        )),
    };
    let mut response = match failure {
        Ok(response) => response,
        Err((status, kind, error)) => {
            tracing::warn!(request_id = id, error, "the upstream did not answer");
            edge.health.count_request(kind);
            watch.fail(status, kind);
            let mut response = refusal(
                status,
                kind,
                "the upstream did not answer; the edge's log says why",
            );
            headers::reveal_id(response.headers_mut(), &id);
            return response;
        }
    };
    edge.health.count_request(health::ANSWERED);
    if let Some(client_side) =
        client_side.filter(|_| response.status() == StatusCode::SWITCHING_PROTOCOLS)
    {
        edge.lifetime
            .spawn(tunnel(client_side, upgrade::on(&mut response)));
    }
    let watch = watch.respond(&response);
    *response.version_mut() = Version::HTTP_11;
    headers::drop_hop_by_hop(response.headers_mut());
    headers::reveal_id(response.headers_mut(), &id);
    if !settings.keeps_host {
        host::keep_cookies_here(response.headers_mut(), &settings.upstream, &public_host);
    }
    if !settings.keeps_host && response.status().is_redirection() {
        host::keep_redirect_here(response.headers_mut(), &settings.upstream);
    }
    let response = response.map(|body| Relay::new(body, watch, settings.timeout).boxed_unsync());
    match page.zip(settings.inject.as_ref()) {
        Some((page, attributes)) => page.inject(response, attributes),
        None => response,
    }
}

/// `..` would lead out of the upstream's base path. Browsers resolve it before they send a request.
fn stays_within(target: &str) -> bool {
    let path = target.split('?').next().unwrap_or_default();
    path.starts_with('/')
        && !path
            .to_ascii_lowercase()
            .replace("%2e", ".")
            .split('/')
            .any(|segment| segment == "..")
}

/// hyper calls an error in the body that it was given to send the user's.
fn is_the_clients(error: &dyn Error) -> bool {
    error
        .source()
        .and_then(|cause| cause.downcast_ref())
        .is_some_and(hyper::Error::is_user)
}

async fn tunnel(client_side: OnUpgrade, upstream_side: OnUpgrade) {
    if let Ok((a, b)) = tokio::try_join!(client_side, upstream_side) {
        // Whichever way it ends, both sides are closed.
        let _ = tokio::io::copy_bidirectional(&mut TokioIo::new(a), &mut TokioIo::new(b)).await;
    }
}
