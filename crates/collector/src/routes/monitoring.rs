//! `GET /metrics` and `GET /readyz`.

use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use firstink_net::PROMETHEUS_TEXT;

use crate::clock::now_ms;
use crate::state::{Collector, Shared};

pub async fn metrics(State(collector): Shared) -> impl IntoResponse {
    let health = health_series(&collector).await;
    let text = format!("{}{}{health}", collector.counts.meters(), collector.traces);
    ([(CONTENT_TYPE, PROMETHEUS_TEXT)], text)
}

/// Brings the collector's own series up to date, and returns them in Prometheus's text format.
async fn health_series(collector: &Collector) -> String {
    let health = &collector.health;
    collector.survey.refresh(&collector.store, health).await;
    let is_ready = collector.readiness.is_ready().await;
    health.ready.set(if is_ready { 1.0 } else { 0.0 });
    for (sender, intake) in [("pages", &collector.pages), ("servers", &collector.servers)] {
        let backlog = health.backlog_bytes.with_label_values(&[sender]);
        backlog.set(intake.backlog_bytes() as f64);
    }
    health.text(now_ms())
}

pub async fn readyz(State(collector): Shared) -> (StatusCode, &'static str) {
    if collector.readiness.is_ready().await {
        return (StatusCode::OK, "ready\n");
    }
    let cause = "records cannot be stored; the collector's log says why\n";
    (StatusCode::SERVICE_UNAVAILABLE, cause)
}
