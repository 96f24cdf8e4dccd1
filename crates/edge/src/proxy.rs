//! Forwards one request to the upstream, and its response to the client.

use std::error::Error;
use std::net::{IpAddr, Ipv4Addr};
use std::sync::Arc;

use firstink_net::{BaseUrl, Peer, causes};
use http::{Method, Request, Response, StatusCode, Uri, Version, header};
use http_body_util::BodyExt;
use hyper::body::Incoming;
use hyper::upgrade::{self, OnUpgrade};
use hyper_util::rt::TokioIo;
use tokio::time::timeout;

use crate::body::{Body, error_response};
use crate::relay::Relay;
use crate::settings::Settings;
use crate::state::Edge;
use crate::upstream::Upstream;
use crate::watch::Watch;
use crate::{decompress, headers, host, inject, metrics};

/// Why the upstream gave no response.
struct UpstreamFailure {
    status: StatusCode,
    /// The error's type in the response, the record and the metrics.
    kind: &'static str,
    /// The cause goes to the log only.
    cause: String,
}

pub async fn handle(
    edge: Arc<Edge>,
    upstream: Upstream,
    mut request: Request<Incoming>,
) -> Response<Body> {
    let settings = &edge.settings;
    let peer = peer_address(&request);
    if settings.inject.is_some() && request.uri().path().starts_with(inject::PREFIX) {
        return inject::serve_kit(&edge, request, peer).await;
    }
    let Some(uri) = upstream_uri(&request, &settings.upstream) else {
        return error_response(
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
    let watch = Watch::start(&edge, &request, &id);
    let page = match settings.inject {
        Some(_) => inject::PageRequest::prepare(&mut request),
        None => None,
    };
    if may_get_a_stream(&request) {
        headers::accept_only(request.headers_mut(), decompress::ENCODINGS);
    }
    let wants_upgrade = request.headers().contains_key(header::UPGRADE);
    let client_upgrade = wants_upgrade.then(|| upgrade::on(&mut request));
    *request.uri_mut() = uri;
    *request.version_mut() = Version::HTTP_11;

    let mut response = match timeout(settings.timeout, upstream.send(request)).await {
        Ok(Ok(response)) => response,
        Ok(Err(error)) if is_client_body_error(&error) => {
            return error_response(
                StatusCode::BAD_REQUEST,
                "bad_body",
                "the request's body broke off",
            );
        }
        Ok(Err(error)) => {
            let failure = UpstreamFailure {
                status: StatusCode::BAD_GATEWAY,
                kind: metrics::UNREACHABLE,
                cause: causes(&error),
            };
            return failure.report(&edge, watch, &id);
        }
        Err(_) => {
            let failure = UpstreamFailure {
                status: StatusCode::GATEWAY_TIMEOUT,
                kind: metrics::TIMED_OUT,
                cause: format!("no headers within {:?}", settings.timeout),
            };
            return failure.report(&edge, watch, &id);
        }
    };
    edge.metrics.count_request(metrics::ANSWERED);

    if response.status() == StatusCode::SWITCHING_PROTOCOLS
        && let Some(client_upgrade) = client_upgrade
    {
        let upstream_upgrade = upgrade::on(&mut response);
        edge.shutdown
            .spawn(tunnel(client_upgrade, upstream_upgrade));
    }
    let watch = watch.respond(&response);
    prepare_for_client(&mut response, settings, &id, &public_host);
    let response = response.map(|body| Relay::new(body, watch, settings.timeout).boxed_unsync());
    match (page, &settings.inject) {
        (Some(page), Some(attributes)) => page.inject(response, attributes),
        _ => response,
    }
}

impl UpstreamFailure {
    /// Logs, counts and records the failure, and returns the response for the client.
    fn report(self, edge: &Edge, mut watch: Watch, id: &str) -> Response<Body> {
        tracing::warn!(
            request_id = id,
            error = self.cause,
            "the upstream did not answer"
        );
        edge.metrics.count_request(self.kind);
        watch.fail(self.status, self.kind);
        let message = "the upstream did not answer; the edge's log says why";
        let mut response = error_response(self.status, self.kind, message);
        headers::expose_request_id(response.headers_mut(), id);
        response
    }
}

fn peer_address(request: &Request<Incoming>) -> IpAddr {
    match request.extensions().get() {
        Some(Peer(address)) => *address,
        None => Ipv4Addr::UNSPECIFIED.into(),
    }
}

/// Only the path and the query are taken from a request, so that no request can name another server.
fn upstream_uri(request: &Request<Incoming>, upstream: &BaseUrl) -> Option<Uri> {
    let target = request.uri().path_and_query()?.as_str();
    if request.method() == Method::CONNECT || !stays_within_base(target, upstream) {
        return None;
    }
    upstream.join(target).ok()
}

/// `..` would lead out of the upstream's base path. Browsers resolve it before they send a request.
fn stays_within_base(target: &str, upstream: &BaseUrl) -> bool {
    let path = target.split('?').next().unwrap_or_default();
    let mut decoded = path.to_ascii_lowercase().replace("%2e", ".");
    if !upstream.path().is_empty() {
        // Some servers decode slashes before they resolve a path, and some take a backslash for one.
        for slash in ["%2f", "%5c", "\\"] {
            decoded = decoded.replace(slash, "/");
        }
    }
    let has_parent_segment = decoded.split('/').any(|segment| segment == "..");
    path.starts_with('/') && !has_parent_segment
}

fn may_get_a_stream(request: &Request<Incoming>) -> bool {
    request.method() == Method::POST
        || headers::text(request.headers(), header::ACCEPT).contains("event-stream")
}

/// If a body that hyper is sending fails, hyper reports a user error. Here that body is the client's.
fn is_client_body_error(error: &dyn Error) -> bool {
    error
        .source()
        .and_then(|cause| cause.downcast_ref())
        .is_some_and(hyper::Error::is_user)
}

fn prepare_for_client(
    response: &mut Response<Incoming>,
    settings: &Settings,
    id: &str,
    public_host: &str,
) {
    *response.version_mut() = Version::HTTP_11;
    headers::drop_hop_by_hop(response.headers_mut());
    headers::expose_request_id(response.headers_mut(), id);
    if settings.keeps_host {
        return;
    }
    host::keep_cookies_here(response.headers_mut(), &settings.upstream, public_host);
    if response.status().is_redirection() {
        host::keep_redirect_here(response.headers_mut(), &settings.upstream);
    }
}

async fn tunnel(client: OnUpgrade, upstream: OnUpgrade) {
    let Ok((client, upstream)) = tokio::try_join!(client, upstream) else {
        return;
    };
    // However the copying ends, both sides are closed.
    let _ =
        tokio::io::copy_bidirectional(&mut TokioIo::new(client), &mut TokioIo::new(upstream)).await;
}

#[cfg(test)]
mod tests {
    use super::stays_within_base;

    #[test]
    fn no_spelling_of_a_parent_folder_leaves_the_base_path() {
        let with_base = "http://app/base".parse().unwrap();
        for target in [
            "/../x",
            "/%2E%2e/x",
            "/..%2Fx",
            "/a%2f..%2f..",
            "/..%5cx",
            "/..\\x",
        ] {
            assert!(!stays_within_base(target, &with_base), "{target}");
        }
        assert!(stays_within_base("/a%2Fb..c?path=../x", &with_base));
        assert!(stays_within_base(
            "/files/..%2Fx",
            &"http://app".parse().unwrap()
        ));
    }
}
