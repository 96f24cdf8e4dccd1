//! Three separate rights: pages write browser records, servers write, and people read. Any web site
//! that a person visits can send requests to loopback, so the address alone protects nothing.

use std::net::IpAddr;

use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderValue, StatusCode, Uri, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use sha2::{Digest, Sha256};

use crate::error::ApiError;
use crate::forwarded::{self, FORWARDED_FOR};
use crate::state::{Collector, Shared};

pub const UNLISTED_ORIGIN: &str = "this page's Origin is not one of the collector's `origins`";

/// Stops a site that has pointed its own name at this address from reading replies.
pub async fn host(
    State(collector): Shared,
    request: Request,
    next: Next,
) -> Result<Response, ApiError> {
    let hosts = &collector.config.hosts;
    let is_listed = |value: &HeaderValue| {
        hosts
            .iter()
            .any(|host| host_name(host.as_bytes()) == host_name(value.as_bytes()))
    };
    // A public collector without `hosts` answers to any name, since its tokens protect it.
    // With `hosts` it still does for `/metrics`, because Prometheus asks each collector by its address.
    let accepts_any_host =
        collector.is_public && (hosts.is_empty() || request.uri().path() == "/metrics");
    // HTTP/2 has the name in the URI.
    let in_uri = request
        .uri()
        .authority()
        .and_then(|it| HeaderValue::try_from(it.as_str()).ok());
    let name = request.headers().get(header::HOST).or(in_uri.as_ref());
    if accepts_any_host || name.is_none_or(|value| is_loopback(value) || is_listed(value)) {
        return Ok(next.run(request).await);
    }
    Err(forbidden(
        "the Host header must name localhost, a loopback address, or one of the collector's `hosts`",
    ))
}

/// Guards the routes of pages. A page is known only by its origin. An edge that relays a beacon has a
/// write token instead.
pub async fn pages(
    State(collector): Shared,
    request: Request,
    next: Next,
) -> Result<Response, ApiError> {
    let config = &collector.config;
    let origin = request.headers().get(header::ORIGIN).cloned();
    match &origin {
        Some(origin) if accepts_origin(&collector, origin) => {}
        Some(origin) => {
            // The page may read this error, so that the kit stops trying and can say why.
            let cors = [(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin.clone())];
            return Ok((cors, forbidden(UNLISTED_ORIGIN)).into_response());
        }
        None => require_token(&config.write_tokens, request.headers(), "write")?,
    }
    let mut response = next.run(request).await;
    let headers = response.headers_mut();
    if let Some(origin) = origin {
        headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin);
    }
    headers.append(header::VARY, HeaderValue::from_static("origin"));
    Ok(response)
}

fn accepts_origin(collector: &Collector, origin: &HeaderValue) -> bool {
    let patterns = &collector.config.origins;
    let is_listed = patterns
        .iter()
        .any(|pattern| matches_origin(pattern, origin));
    is_listed || (!collector.is_public && is_loopback(origin))
}

/// The collector's own pages may vote, whatever its `origins`, and so may the pages that are listed there.
pub async fn voters(collector: Shared, request: Request, next: Next) -> Result<Response, ApiError> {
    if is_from_own_page(request.headers()) {
        return Ok(next.run(request).await);
    }
    pages(collector, request, next).await
}

/// Either of two headers may show this, because a proxy may change `Host`, and a browser sends
/// `Sec-Fetch-Site` only over HTTPS or to loopback.
fn is_from_own_page(headers: &HeaderMap) -> bool {
    let text = |name: &str| headers.get(name)?.to_str().ok();
    let origin = text("origin").and_then(|origin| origin.split_once("://"));
    text("sec-fetch-site") == Some("same-origin")
        || origin.is_some_and(|(_, host)| Some(host) == text("host"))
}

/// The kit sends `text/plain` and needs no preflight. A page that sends `application/json` does.
pub async fn preflight() -> impl IntoResponse {
    let headers = [
        (header::ACCESS_CONTROL_ALLOW_HEADERS, "content-type"),
        (header::ACCESS_CONTROL_MAX_AGE, "86400"),
    ];
    (StatusCode::NO_CONTENT, headers)
}

/// Guards the routes of servers. A browser puts an `Origin` on every POST, so no page can pose as a server.
pub async fn servers(
    State(collector): Shared,
    request: Request,
    next: Next,
) -> Result<Response, ApiError> {
    if request.headers().contains_key(header::ORIGIN) {
        return Err(forbidden(
            "a request with an Origin is a page's, and pages may only write to /v1/beacon",
        ));
    }
    require_token(&collector.config.write_tokens, request.headers(), "write")?;
    Ok(next.run(request).await)
}

/// Guards the routes that read. Their replies have no CORS header, so no page of another origin can read them.
pub async fn people(
    State(collector): Shared,
    request: Request,
    next: Next,
) -> Result<Response, ApiError> {
    let mut response = if collector.config.read_tokens.is_empty() {
        refuse_other_machines(request.headers())?;
        loopback_pages(request, next).await?
    } else {
        let sign_on = collector.config.sign_on.as_ref();
        if !sign_on.is_some_and(|proxy| proxy.vouches_for(&request)) {
            require_token(&collector.config.read_tokens, request.headers(), "read")?;
        }
        next.run(request).await
    };
    response
        .headers_mut()
        .insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    Ok(response)
}

/// Without a token, only this machine may read. A proxy on this machine hides who is asking, and may
/// replace `Host` with a loopback address too, so its own word on the client is taken.
fn refuse_other_machines(headers: &HeaderMap) -> Result<(), ApiError> {
    let mut clients = [FORWARDED_FOR, "x-real-ip"]
        .into_iter()
        .flat_map(|name| forwarded::addresses(headers, name));
    let is_this_machine =
        |client: Option<IpAddr>| client.is_some_and(|it| it.to_canonical().is_loopback());
    if clients.all(is_this_machine) {
        return Ok(());
    }
    Err(forbidden(
        "a proxy has forwarded this request from another machine; set `read_tokens` to allow that",
    ))
}

pub async fn loopback_pages(request: Request, next: Next) -> Result<Response, ApiError> {
    if request
        .headers()
        .get(header::ORIGIN)
        .is_none_or(is_loopback)
    {
        return Ok(next.run(request).await);
    }
    Err(forbidden(
        "the Origin header must name localhost or a loopback address",
    ))
}

/// Accepts any request if `tokens` is empty, which only a private collector allows.
fn require_token(tokens: &[String], headers: &HeaderMap, right: &str) -> Result<(), ApiError> {
    if tokens.is_empty() {
        return Ok(());
    }
    if let Some(given) = bearer_token(headers) {
        // Hashes are compared, so that the time this takes says nothing about the token.
        let given = Sha256::digest(given);
        if tokens.iter().any(|token| Sha256::digest(token) == given) {
            return Ok(());
        }
    }
    Err(ApiError::new(
        StatusCode::UNAUTHORIZED,
        format!("this needs a {right} token, as `Authorization: Bearer TOKEN`"),
    ))
}

fn bearer_token(headers: &HeaderMap) -> Option<&str> {
    let value = headers.get(header::AUTHORIZATION)?.to_str().ok()?;
    let (scheme, token) = value.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}

fn forbidden(cause: &str) -> ApiError {
    ApiError::new(StatusCode::FORBIDDEN, cause.into())
}

fn matches_origin(pattern: &str, origin: &HeaderValue) -> bool {
    let pattern = pattern.trim_end_matches('/').to_ascii_lowercase();
    let origin = origin.to_str().unwrap_or_default();
    match pattern.split_once("//*.") {
        Some((scheme, domain)) => {
            origin.starts_with(&format!("{scheme}//")) && origin.ends_with(&format!(".{domain}"))
        }
        None => pattern == "*" || pattern == origin,
    }
}

/// Returns the host of a URL or of a `Host` header, in lower case and without its port.
fn host_name(url: &[u8]) -> Option<String> {
    let uri = Uri::try_from(url).ok()?;
    Some(uri.host()?.trim_matches(['[', ']']).to_ascii_lowercase())
}

fn is_loopback(value: &HeaderValue) -> bool {
    let name = host_name(value.as_bytes()).unwrap_or_default();
    name == "localhost"
        || name.ends_with(".localhost")
        || name.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}
