//! The kit and the app, from inside the binary.

use axum::Router;
use axum::http::{HeaderMap, HeaderValue, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use firstink_assets::{APP, File, KIT};

use crate::Refusal;

pub fn router() -> Router {
    let routes = KIT.iter().chain(APP).fold(Router::new(), |router, file| {
        let path = format!("/{}", if file.path == "index.html" { "" } else { file.path });
        router.route(&path, get(move |headers: HeaderMap| async move { send(file, &headers) }))
    });
    routes.fallback(|uri: Uri| async move { Refusal(StatusCode::NOT_FOUND, format!("no such route: {}", uri.path())) })
}

fn send(file: &'static File, request: &HeaderMap) -> Response {
    let values = |name| request.get_all(name).into_iter().filter_map(|value| value.to_str().ok());
    // Weak, because the plain and the compressed body share it.
    let etag = format!("W/\"{}\"", file.hash);
    let mut response = if values(header::IF_NONE_MATCH).any(|tags| tags.contains(file.hash)) {
        StatusCode::NOT_MODIFIED.into_response()
    } else if values(header::ACCEPT_ENCODING).any(accepts_brotli) {
        ([(header::CONTENT_ENCODING, "br")], file.brotli).into_response()
    } else {
        file.bytes.into_response()
    };
    let caching = if file.path.contains(file.hash) { "max-age=31536000, immutable" } else { "no-cache" };
    let headers = response.headers_mut();
    headers.extend(HeaderValue::try_from(etag).ok().map(|etag| (header::ETAG, etag)));
    for (name, value) in [
        (header::CONTENT_TYPE, file.content_type),
        (header::CACHE_CONTROL, caching),
        (header::VARY, "accept-encoding"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        // Pages of other origins import the module, some of them cross-origin isolated.
        (header::ACCESS_CONTROL_ALLOW_ORIGIN, "*"),
        (header::HeaderName::from_static("cross-origin-resource-policy"), "cross-origin"),
    ] {
        headers.insert(name, HeaderValue::from_static(value));
    }
    response
}

fn accepts_brotli(codings: &str) -> bool {
    codings.split(',').any(|coding| {
        let (name, weight) = coding.split_once(';').unwrap_or((coding, ""));
        name.trim() == "br" && weight.trim().strip_prefix("q=").is_none_or(|weight| weight.parse() != Ok(0.0))
    })
}
