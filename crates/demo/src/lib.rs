//! Where the demo's answers come from: a simulation with adjustable timing, or a relay to a real
//! model. Both are real HTTP streams in OpenAI's chat dialect.

mod scenario;
mod simulation;
mod text;
mod upstream;

use axum::routing::{get, post};
use axum::{Json, Router};
use serde_json::json;

pub use upstream::{Upstream, UpstreamError};

/// The demo's routes. They are for the app alone and no part of the public interface.
pub fn router(upstream: Option<Upstream>) -> Router {
    let sources = Json(json!({"model": upstream.as_ref().map(Upstream::model)}));
    let router = Router::new()
        .route("/demo/sources", get(sources))
        .route("/demo/simulated/chat/completions", post(simulation::stream));
    match upstream {
        Some(upstream) => router.route("/demo/model/chat/completions", post(upstream::relay).with_state(upstream)),
        None => router,
    }
}

/// An error in the shape that OpenAI's clients expect.
fn error(status: axum::http::StatusCode, kind: &str, message: &str) -> axum::response::Response {
    use axum::response::IntoResponse;
    (status, Json(json!({"error": {"type": kind, "message": message}}))).into_response()
}
