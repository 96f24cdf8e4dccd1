//! Where the demo's answers come from: a simulation with adjustable timing, or a relay to a real
//! model. Both are real HTTP streams in OpenAI's chat dialect. The dashboard also gets a simulated week of records.

mod account;
mod scenario;
mod simulation;
mod text;
mod upstream;
mod week;

use axum::extract::Request;
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::{Next, from_fn};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use firstink_net::Outbox;
use serde_json::json;

pub use upstream::{Upstream, UpstreamError};

/// The demo's routes. They are for the app and the examples, and no part of the public interface.
/// The simulation sends its own record of each answer to `outbox`, as a model server would.
pub fn router(upstream: Option<Upstream>, outbox: Outbox) -> Router {
    let sources = Json(json!({"model": upstream.as_ref().map(Upstream::model)}));
    let router = week::router().route("/demo/sources", get(sources)).route(
        "/demo/simulated/chat/completions",
        post(simulation::stream)
            .options("")
            .layer(from_fn(share))
            .with_state(outbox),
    );
    match upstream {
        Some(upstream) => router.route(
            "/demo/model/chat/completions",
            post(upstream::relay).with_state(upstream),
        ),
        None => router,
    }
}

/// Lets pages of other origins use the simulation. The relay, which spends a key, is never shared.
async fn share(request: Request, next: Next) -> Response {
    let asked_for = request
        .headers()
        .get(header::ACCESS_CONTROL_REQUEST_HEADERS)
        .cloned();
    let mut response = next.run(request).await;
    response.headers_mut().insert(
        header::ACCESS_CONTROL_ALLOW_ORIGIN,
        HeaderValue::from_static("*"),
    );
    response
        .headers_mut()
        .extend(asked_for.map(|names| (header::ACCESS_CONTROL_ALLOW_HEADERS, names)));
    response
}

/// An error in the shape that OpenAI's clients expect.
fn error(status: StatusCode, kind: &str, message: &str) -> Response {
    (
        status,
        Json(json!({"error": {"type": kind, "message": message}})),
    )
        .into_response()
}
