//! The collector's routes, grouped by who may use them.

mod access;
mod arrivals;
mod dashboard;
mod export;
mod files;
mod monitoring;
mod otlp_grpc;
mod otlp_http;
mod queries;
mod records;
mod votes;

use std::sync::Arc;

use axum::Router;
use axum::middleware::{from_fn, from_fn_with_state};
use axum::routing::{get, post};

use crate::otlp::GRPC_EXPORT_PATH;
use crate::state::Collector;

pub fn router(collector: Arc<Collector>, more: Router) -> Router {
    let pages = Router::new().route(
        "/v1/beacon",
        post(records::beacon).options(access::preflight),
    );
    let voters = Router::new().route("/app/votes", post(votes::add));
    let servers = Router::new()
        .route("/v1/records", post(records::records))
        .route("/v1/traces", post(otlp_http::export))
        .route(GRPC_EXPORT_PATH, post(otlp_grpc::export));
    let people = Router::new()
        .route("/v1/report", get(queries::report))
        .route("/v1/patience", get(queries::patience))
        .route("/v1/diagnosis", get(queries::diagnosis))
        .route("/v1/slowest", get(queries::slowest))
        .route("/v1/check", get(queries::check))
        .route("/v1/slos", get(queries::slos))
        .route("/v1/estimate", get(queries::estimate))
        .route("/v1/export", get(export::export))
        .route("/metrics", get(monitoring::metrics))
        .route("/v1/requests/{*id}", get(queries::request))
        .route("/app/votes", get(votes::list))
        .merge(dashboard::router());
    Router::new()
        .merge(pages.route_layer(from_fn_with_state(collector.clone(), access::pages)))
        .merge(voters.route_layer(from_fn_with_state(collector.clone(), access::voters)))
        .merge(servers.route_layer(from_fn_with_state(collector.clone(), access::servers)))
        .merge(people.route_layer(from_fn_with_state(collector.clone(), access::people)))
        .with_state(collector.clone())
        .merge(more.layer(from_fn(access::loopback_pages)))
        .merge(files::router())
        .layer(from_fn_with_state(collector.clone(), access::host))
        .layer(from_fn_with_state(collector.clone(), arrivals::count))
        .layer(from_fn(otlp_grpc::translate_error))
        // These two come after the layers, because a load balancer asks by address, not by one of `hosts`.
        .route("/healthz", get("ok\n"))
        .route("/readyz", get(monitoring::readyz).with_state(collector))
}
