//! The HTTP service: it takes beacons, answers queries, and serves the kit and the app.

mod access;
mod beacon;
mod error;
mod files;
mod report;

use std::sync::Arc;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::middleware::from_fn;
use axum::routing::{get, post};
use firstink_store::Store;

use error::Refusal;

/// The collector's routes, and `more` under the same rules of access. Serve it on loopback only:
/// it asks for no token.
pub fn router(store: Store, more: Router) -> Router {
    Router::new()
        .route("/v1/beacon", post(beacon::take).options(beacon::preflight))
        .layer(DefaultBodyLimit::max(beacon::MAX_BODY_BYTES))
        .layer(from_fn(access::share_with_page))
        .route("/v1/report", get(report::run))
        .route("/healthz", get("ok\n"))
        .with_state(Arc::new(store))
        .merge(more)
        .layer(from_fn(access::require_loopback_origin))
        .merge(files::router())
        .layer(from_fn(access::require_loopback_host))
}

/// Runs work on the store off the threads that serve requests.
async fn with_store<T: Send + 'static>(
    store: Arc<Store>,
    work: impl FnOnce(&Store) -> Result<T, firstink_store::Error> + Send + 'static,
) -> Result<T, Refusal> {
    match tokio::task::spawn_blocking(move || work(&store)).await {
        Ok(result) => result.map_err(Refusal::unavailable),
        Err(panic) => Err(Refusal::unavailable(panic)),
    }
}
