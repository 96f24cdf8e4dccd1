//! Errors as responses: `{"error": "what was wrong, and what would be accepted"}`.

use std::fmt::Display;

use axum::Json;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use firstink_analysis::QueryError;
use serde_json::json;

use crate::log_throttle::LogThrottle;

pub const STORE_IS_DOWN: &str = "the store is not available; the collector's log says why";

pub struct ApiError {
    pub status: StatusCode,
    pub message: String,
}

/// An error's message, kept in the extensions of its response so that middleware can read it.
#[derive(Clone)]
pub struct ErrorMessage(pub String);

impl ApiError {
    pub fn new(status: StatusCode, message: String) -> Self {
        Self { status, message }
    }

    pub fn bad_request(cause: impl Display) -> Self {
        Self::new(StatusCode::BAD_REQUEST, cause.to_string())
    }

    pub fn too_large(cause: impl Display) -> Self {
        Self::new(
            StatusCode::PAYLOAD_TOO_LARGE,
            format!("{cause}; send smaller batches"),
        )
    }

    pub fn overloaded(cause: impl Display) -> Self {
        Self::new(
            StatusCode::SERVICE_UNAVAILABLE,
            format!("the collector is overloaded: {cause}; try again shortly"),
        )
    }

    /// The cause names a local path, so it goes to the log and not to the page.
    pub fn unavailable(error: impl Display) -> Self {
        static LOG: LogThrottle = LogThrottle::new();
        if LOG.allows() {
            tracing::error!(%error, "the store failed");
        }
        Self::new(StatusCode::SERVICE_UNAVAILABLE, STORE_IS_DOWN.into())
    }
}

impl From<QueryError> for ApiError {
    fn from(error: QueryError) -> Self {
        match error {
            QueryError::Invalid(cause) => Self::bad_request(cause),
            error => Self::unavailable(error),
        }
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        static LOG: LogThrottle = LogThrottle::new();
        let Self { status, message } = self;
        if status != StatusCode::NOT_FOUND && LOG.allows() {
            tracing::warn!(
                status = status.as_u16(),
                error = message,
                "a request was refused"
            );
        }
        let mut response = (status, Json(json!({"error": message}))).into_response();
        response.extensions_mut().insert(ErrorMessage(message));
        let headers = response.headers_mut();
        match status {
            StatusCode::SERVICE_UNAVAILABLE | StatusCode::TOO_MANY_REQUESTS => {
                headers.insert(header::RETRY_AFTER, HeaderValue::from(5));
            }
            StatusCode::UNAUTHORIZED => {
                headers.insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
            }
            _ => {}
        }
        response
    }
}
