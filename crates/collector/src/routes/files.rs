//! The kit and the app, from inside the binary.

use axum::Router;
use axum::body::Body;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::routing::get;
use firstink_assets::{ANALYST, APP, DASHBOARD, KIT};

use crate::error::ApiError;

pub fn router() -> Router {
    let mut router = Router::new();
    for file in KIT.iter().chain(APP).chain(DASHBOARD).chain(ANALYST) {
        let path = match file.path {
            "index.html" => "/".to_owned(),
            path => format!("/{path}"),
        };
        let handler =
            move |headers: HeaderMap| async move { file.respond(&headers).map(Body::from) };
        router = router.route(&path, get(handler));
    }
    router.fallback(not_found)
}

async fn not_found(uri: Uri) -> ApiError {
    ApiError::new(
        StatusCode::NOT_FOUND,
        format!("no such route: {}", uri.path()),
    )
}
