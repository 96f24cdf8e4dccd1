//! Three separate rights: pages write browser records, servers write, and people read. Any web site
//! that a person visits can send requests to loopback, so the address alone protects nothing.

use std::net::IpAddr;

use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderValue, StatusCode, Uri, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use sha2::{Digest, Sha256};

use crate::{Refusal, Shared};

pub const UNLISTED_ORIGIN: &str = "this page's Origin is not one of the collector's `origins`";

/// Stops a site that has pointed its own name at this address from reading replies.
pub async fn host(
    State(collector): Shared,
    request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    let hosts = &collector.config.hosts;
    let is_listed = |value: &HeaderValue| {
        hosts
            .iter()
            .any(|host| name_in(host.as_bytes()) == name_in(value.as_bytes()))
    };
    // Without a list, a public collector answers to any name. Its tokens protect it.
    // And Prometheus asks each collector by its address.
    let takes_any = collector.is_public && (hosts.is_empty() || request.uri().path() == "/metrics");
    // HTTP/2 has the name in the URI.
    let in_uri = request
        .uri()
        .authority()
        .and_then(|it| HeaderValue::try_from(it.as_str()).ok());
    let name = request.headers().get(header::HOST).or(in_uri.as_ref());
    if takes_any || name.is_none_or(|value| is_loopback(value) || is_listed(value)) {
        return Ok(next.run(request).await);
    }
    Err(forbidden(
        "the Host header must name localhost, a loopback address, or one of the collector's `hosts`",
    ))
}

/// A page proves nothing but its origin. An edge that relays a beacon has a write token instead.
pub async fn pages(
    State(collector): Shared,
    request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    let config = &collector.config;
    let origin = request.headers().get(header::ORIGIN).cloned();
    match &origin {
        Some(origin) if !collector.is_public && is_loopback(origin) => {}
        Some(origin)
            if config
                .origins
                .iter()
                .any(|pattern| is_origin(pattern, origin)) => {}
        Some(origin) => {
            // The page may read this refusal, so that the kit stops trying and can say why.
            let shared = [(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin.clone())];
            let refusal = forbidden(UNLISTED_ORIGIN);
            return Ok((shared, refusal).into_response());
        }
        None => require(&config.write_tokens, request.headers(), "write")?,
    }
    let mut response = next.run(request).await;
    response
        .headers_mut()
        .extend(origin.map(|origin| (header::ACCESS_CONTROL_ALLOW_ORIGIN, origin)));
    response
        .headers_mut()
        .append(header::VARY, HeaderValue::from_static("origin"));
    Ok(response)
}

/// The collector's own pages may vote, whatever its `origins`, and so may the pages that are listed there.
pub async fn voters(collector: Shared, request: Request, next: Next) -> Result<Response, Refusal> {
    if is_from_own_page(request.headers()) {
        return Ok(next.run(request).await);
    }
    pages(collector, request, next).await
}

/// A proxy may change `Host`, and a browser sends `Sec-Fetch-Site` only over HTTPS or to loopback.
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

/// A browser puts an `Origin` on every POST, so no page can pose as a server.
pub async fn servers(
    State(collector): Shared,
    request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    if request.headers().contains_key(header::ORIGIN) {
        return Err(forbidden(
            "a request with an Origin is a page's, and pages may only write to /v1/beacon",
        ));
    }
    require(&collector.config.write_tokens, request.headers(), "write")?;
    Ok(next.run(request).await)
}

/// No reply is shared with another origin.
pub async fn people(
    State(collector): Shared,
    request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    let mut response = if collector.config.read_tokens.is_empty() {
        loopback_pages(request, next).await?
    } else {
        let sign_on = collector.config.sign_on.as_ref();
        if !sign_on.is_some_and(|proxy| proxy.vouches_for(&request)) {
            require(&collector.config.read_tokens, request.headers(), "read")?;
        }
        next.run(request).await
    };
    response
        .headers_mut()
        .insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    Ok(response)
}

pub async fn loopback_pages(request: Request, next: Next) -> Result<Response, Refusal> {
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

/// With no tokens set, which only a private collector allows, none is needed.
fn require(tokens: &[String], headers: &HeaderMap, right: &str) -> Result<(), Refusal> {
    let given = headers
        .get(header::AUTHORIZATION)
        .and_then(|value| value.to_str().ok()?.split_once(' '));
    let given = given
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        .map(|(_, token)| token.trim());
    // Comparing hashes takes a time that says nothing of the token.
    if tokens.is_empty()
        || given
            .map(Sha256::digest)
            .is_some_and(|given| tokens.iter().any(|token| Sha256::digest(token) == given))
    {
        return Ok(());
    }
    Err(Refusal(
        StatusCode::UNAUTHORIZED,
        format!("this needs a {right} token, as `Authorization: Bearer TOKEN`"),
    ))
}

fn forbidden(cause: &str) -> Refusal {
    Refusal(StatusCode::FORBIDDEN, cause.into())
}

fn is_origin(pattern: &str, origin: &HeaderValue) -> bool {
    let (pattern, origin) = (
        pattern.trim_end_matches('/').to_ascii_lowercase(),
        origin.to_str().unwrap_or_default(),
    );
    match pattern.split_once("//*.") {
        Some((scheme, domain)) => {
            origin.starts_with(&format!("{scheme}//")) && origin.ends_with(&format!(".{domain}"))
        }
        None => pattern == "*" || pattern == origin,
    }
}

fn name_in(url: &[u8]) -> Option<String> {
    Some(
        Uri::try_from(url)
            .ok()?
            .host()?
            .trim_matches(['[', ']'])
            .to_ascii_lowercase(),
    )
}

fn is_loopback(value: &HeaderValue) -> bool {
    let name = name_in(value.as_bytes()).unwrap_or_default();
    name == "localhost"
        || name.ends_with(".localhost")
        || name.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}
