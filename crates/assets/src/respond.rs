//! A file over HTTP, for the collector and for an edge.

use http::{HeaderMap, HeaderValue, Response, StatusCode, header};

use crate::File;

impl File {
    /// The reply to a GET with these headers.
    pub fn respond(&self, request: &HeaderMap) -> Response<&'static [u8]> {
        let values = |name| {
            request
                .get_all(name)
                .into_iter()
                .filter_map(|value| value.to_str().ok())
        };
        // Weak, because the plain and the compressed body share it.
        let etag = format!("W/\"{}\"", self.hash);
        let mut response = Response::new(self.bytes);
        if values(header::IF_NONE_MATCH).any(|tags| tags.contains(self.hash)) {
            (*response.body_mut(), *response.status_mut()) = (&[], StatusCode::NOT_MODIFIED);
        } else if values(header::ACCEPT_ENCODING).any(accepts_brotli) {
            *response.body_mut() = self.brotli;
            response
                .headers_mut()
                .insert(header::CONTENT_ENCODING, HeaderValue::from_static("br"));
        }
        let caching = if self.path.contains(self.hash) {
            "max-age=31536000, immutable"
        } else {
            "no-cache"
        };
        let headers = response.headers_mut();
        headers.extend(
            HeaderValue::try_from(etag)
                .ok()
                .map(|etag| (header::ETAG, etag)),
        );
        for (name, value) in [
            (header::CONTENT_TYPE, self.content_type),
            (header::CACHE_CONTROL, caching),
            (header::VARY, "accept-encoding"),
            (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
            // Pages of other origins import the module, some of them cross-origin isolated.
            (header::ACCESS_CONTROL_ALLOW_ORIGIN, "*"),
            (
                header::HeaderName::from_static("cross-origin-resource-policy"),
                "cross-origin",
            ),
        ] {
            headers.insert(name, HeaderValue::from_static(value));
        }
        response
    }
}

fn accepts_brotli(codings: &str) -> bool {
    codings.split(',').any(|coding| {
        let (name, weight) = coding.split_once(';').unwrap_or((coding, ""));
        name.trim() == "br"
            && weight
                .trim()
                .strip_prefix("q=")
                .is_none_or(|weight| weight.parse() != Ok(0.0))
    })
}
