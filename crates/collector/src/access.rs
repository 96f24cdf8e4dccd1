//! Who may talk to a collector on loopback. Any web site that a person visits can send requests
//! there, so the address alone protects nothing.

use std::net::IpAddr;

use axum::extract::Request;
use axum::http::{HeaderValue, StatusCode, Uri, header};
use axum::middleware::Next;
use axum::response::Response;

use crate::Refusal;

/// Stops a site that has pointed its own name at 127.0.0.1 from reading replies.
pub async fn require_loopback_host(request: Request, next: Next) -> Result<Response, Refusal> {
    require_loopback(request.headers().get(header::HOST), "Host")?;
    Ok(next.run(request).await)
}

/// Stops pages of other sites from writing. Programs send no `Origin`.
pub async fn require_loopback_origin(request: Request, next: Next) -> Result<Response, Refusal> {
    require_loopback(request.headers().get(header::ORIGIN), "Origin")?;
    Ok(next.run(request).await)
}

/// Lets the page that sent a request read the reply. Its origin has been checked by then.
pub async fn share_with_page(request: Request, next: Next) -> Response {
    let origin = request.headers().get(header::ORIGIN).cloned();
    let mut response = next.run(request).await;
    response.headers_mut().extend(origin.map(|origin| (header::ACCESS_CONTROL_ALLOW_ORIGIN, origin)));
    response.headers_mut().append(header::VARY, HeaderValue::from_static("origin"));
    response
}

fn require_loopback(value: Option<&HeaderValue>, name: &str) -> Result<(), Refusal> {
    if value.is_none_or(is_loopback) {
        return Ok(());
    }
    let cause = format!(
        "the {name} header must name localhost or a loopback address: this collector serves its own machine only"
    );
    Err(Refusal(StatusCode::FORBIDDEN, cause))
}

fn is_loopback(value: &HeaderValue) -> bool {
    let Ok(uri) = Uri::try_from(value.as_bytes()) else { return false };
    let host = uri.host().unwrap_or_default().trim_matches(['[', ']']).to_ascii_lowercase();
    host == "localhost" || host.ends_with(".localhost") || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}
