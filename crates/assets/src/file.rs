//! A built file, and how the collector and the edge serve it over HTTP.

use http::{HeaderMap, HeaderValue, Response, StatusCode, header};

/// One built file.
#[non_exhaustive]
pub struct File {
    /// Where the file belongs, relative to the collector's root or to the package's `dist`.
    pub path: &'static str,
    /// The value for the `Content-Type` header.
    pub content_type: &'static str,
    /// The content.
    pub bytes: &'static [u8],
    /// The content, compressed.
    pub brotli: &'static [u8],
    /// A short hash of the content. A file whose path holds it never changes.
    pub hash: &'static str,
    /// The value for an `integrity` attribute.
    pub integrity: &'static str,
}

impl File {
    /// The reply to a GET with these headers.
    pub fn respond(&self, request: &HeaderMap) -> Response<&'static [u8]> {
        let values = |name| {
            request
                .get_all(name)
                .into_iter()
                .filter_map(|value| value.to_str().ok())
        };
        let mut response = Response::new(self.bytes);
        if values(header::IF_NONE_MATCH).any(|tags| tags.contains(self.hash)) {
            *response.status_mut() = StatusCode::NOT_MODIFIED;
            *response.body_mut() = &[];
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
        // The tag is weak, because the plain and the compressed body share it.
        if let Ok(etag) = HeaderValue::try_from(format!("W/\"{}\"", self.hash)) {
            headers.insert(header::ETAG, etag);
        }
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

fn accepts_brotli(encodings: &str) -> bool {
    encodings.split(',').any(|encoding| {
        let (name, parameter) = encoding.split_once(';').unwrap_or((encoding, ""));
        let weight = parameter.trim().strip_prefix("q=");
        let is_refused = weight.is_some_and(|weight| weight.parse() == Ok(0.0));
        name.trim() == "br" && !is_refused
    })
}
