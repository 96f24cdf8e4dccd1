//! Where the demo's answers come from: a simulation with adjustable timing, or a relay to a real
//! model. Both are real HTTP streams in OpenAI's chat dialect. The dashboard also gets a simulated week of records.

mod error;
mod scenario;
mod server_record;
mod simulation;
mod text;
mod upstream;
mod week;

use axum::extract::Request;
use axum::http::{HeaderValue, header};
use axum::middleware::{Next, from_fn};
use axum::response::Response;
use axum::routing::{get, post};
use axum::{Json, Router};
use firstink_net::Outbox;
use serde_json::json;

pub use upstream::{Upstream, UpstreamError};

/// The demo's routes. They are for the app and the examples, and are not part of the public interface.
/// The simulation sends its own record of each answer to `outbox`, as a model server would.
pub fn router(upstream: Option<Upstream>, outbox: Outbox) -> Router {
    let sources = Json(json!({"model": upstream.as_ref().map(Upstream::model)}));
    // The empty reply to OPTIONS answers a browser's CORS preflight.
    let simulation = post(simulation::stream)
        .options("")
        .layer(from_fn(allow_any_origin))
        .with_state(outbox);
    let router = week::router()
        .route("/demo/sources", get(sources))
        .route("/demo/simulated/chat/completions", simulation);
    match upstream {
        Some(upstream) => router.route(
            "/demo/model/chat/completions",
            post(upstream::relay).with_state(upstream),
        ),
        None => router,
    }
}

/// Lets pages of other origins use the simulation. They may never use the relay, which spends a key.
async fn allow_any_origin(request: Request, next: Next) -> Response {
    let requested_headers = request
        .headers()
        .get(header::ACCESS_CONTROL_REQUEST_HEADERS)
        .cloned();
    let mut response = next.run(request).await;
    response.headers_mut().insert(
        header::ACCESS_CONTROL_ALLOW_ORIGIN,
        HeaderValue::from_static("*"),
    );
    if let Some(names) = requested_headers {
        response
            .headers_mut()
            .insert(header::ACCESS_CONTROL_ALLOW_HEADERS, names);
    }
    response
}
