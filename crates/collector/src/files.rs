//! The kit and the app, from inside the binary.

use axum::Router;
use axum::body::Body;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::routing::get;
use firstink_assets::{ANALYST, APP, DASHBOARD, KIT};

use crate::Refusal;

pub fn router() -> Router {
    let routes = KIT.iter().chain(APP).chain(DASHBOARD).chain(ANALYST).fold(
        Router::new(),
        |router, file| {
            let path = format!(
                "/{}",
                if file.path == "index.html" {
                    ""
                } else {
                    file.path
                }
            );
            router.route(
                &path,
                get(
                    move |headers: HeaderMap| async move { file.respond(&headers).map(Body::from) },
                ),
            )
        },
    );
    routes.fallback(|uri: Uri| async move {
        Refusal(
            StatusCode::NOT_FOUND,
            format!("no such route: {}", uri.path()),
        )
    })
}
