//! Errors as responses: `{"error": "what was wrong, and what would be accepted"}`.

use std::fmt::Display;
use std::sync::atomic::{AtomicI64, Ordering};

use axum::Json;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use firstink_analysis::QueryError;
use jiff::Timestamp;
use serde_json::json;

pub const STORE_IS_DOWN: &str = "the store is not available; the collector's log says why";

pub struct Refusal(pub StatusCode, pub String);

/// The cause of a refusal, in the extensions of its response.
#[derive(Clone)]
pub struct Cause(pub String);

impl Refusal {
    pub fn bad_request(cause: impl Display) -> Self {
        Self(StatusCode::BAD_REQUEST, cause.to_string())
    }

    pub fn overloaded(cause: impl Display) -> Self {
        Self(
            StatusCode::SERVICE_UNAVAILABLE,
            format!("the collector is overloaded: {cause}; try again shortly"),
        )
    }

    /// The cause names a local path, so it goes to the log and not to the page.
    pub fn unavailable(error: impl Display) -> Self {
        static LOGGED_AT: AtomicI64 = AtomicI64::new(0);
        if is_due(&LOGGED_AT) {
            tracing::error!(%error, "the store failed");
        }
        Self(StatusCode::SERVICE_UNAVAILABLE, STORE_IS_DOWN.into())
    }
}

impl From<QueryError> for Refusal {
    fn from(error: QueryError) -> Self {
        match error {
            QueryError::Invalid(cause) => Self::bad_request(cause),
            error => Self::unavailable(error),
        }
    }
}

/// True at most once a second, so that nobody can fill the log.
pub fn is_due(last: &AtomicI64) -> bool {
    let now = Timestamp::now().as_second();
    last.swap(now, Ordering::Relaxed) != now
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        static LOGGED_AT: AtomicI64 = AtomicI64::new(0);
        let Self(status, error) = self;
        if status != StatusCode::NOT_FOUND && is_due(&LOGGED_AT) {
            tracing::warn!(status = status.as_u16(), error, "a request was refused");
        }
        let mut response = (status, Json(json!({"error": error}))).into_response();
        response.extensions_mut().insert(Cause(error));
        response.headers_mut().extend(match status {
            StatusCode::SERVICE_UNAVAILABLE | StatusCode::TOO_MANY_REQUESTS => {
                Some((header::RETRY_AFTER, HeaderValue::from(5)))
            }
            StatusCode::UNAUTHORIZED => {
                Some((header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer")))
            }
            _ => None,
        });
        response
    }
}
