//! Errors as responses: `{"error": "what was wrong, and what would be accepted"}`.

use std::fmt::Display;

use axum::Json;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::json;

pub struct Refusal(pub StatusCode, pub String);

impl Refusal {
    pub fn bad_request(cause: impl Display) -> Self {
        Self(StatusCode::BAD_REQUEST, cause.to_string())
    }

    /// The cause names a local path, so it goes to the log and not to the page.
    pub fn unavailable(cause: impl Display) -> Self {
        tracing::error!("{cause}");
        Self(StatusCode::SERVICE_UNAVAILABLE, "the store is not available; the collector's log says why".into())
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let mut response = (self.0, Json(json!({"error": self.1}))).into_response();
        if self.0 == StatusCode::SERVICE_UNAVAILABLE {
            response.headers_mut().insert(header::RETRY_AFTER, HeaderValue::from(5));
        }
        response
    }
}
