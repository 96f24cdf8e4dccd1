//! Serves the edge's own health and metrics. They have their own listener, since every path of the proxy belongs to the app.

use std::future::ready;
use std::io;
use std::net::TcpListener;
use std::sync::Arc;

use firstink_net::{PROMETHEUS_TEXT, Protocols, Shutdown, serve};
use http::{HeaderValue, Response, StatusCode, header};

use crate::body::{Body, full_body};
use crate::state::Edge;

/// Answers until the process ends, also while the proxy drains.
pub async fn serve_health(listener: TcpListener, edge: Arc<Edge>) -> io::Result<()> {
    let handle = move |request: http::Request<_>| ready(answer(&edge, request.uri().path()));
    serve(listener, Shutdown::default(), Protocols::Http1, handle).await
}

/// Traffic flows without the collector, so readiness does not depend on the collector.
fn answer(edge: &Edge, path: &str) -> Response<Body> {
    let (status, text) = match path {
        "/healthz" => (StatusCode::OK, "ok\n".into()),
        "/readyz" if edge.shutdown.is_stopping() => (
            StatusCode::SERVICE_UNAVAILABLE,
            "the edge is stopping\n".into(),
        ),
        "/readyz" => (StatusCode::OK, "ready\n".into()),
        "/metrics" => (StatusCode::OK, edge.metrics.text(edge.outbox.counts())),
        _ => (
            StatusCode::NOT_FOUND,
            "use /healthz, /readyz or /metrics\n".into(),
        ),
    };
    let mut response = Response::new(full_body(text));
    *response.status_mut() = status;
    let content_type = HeaderValue::from_static(PROMETHEUS_TEXT);
    response
        .headers_mut()
        .insert(header::CONTENT_TYPE, content_type);
    response
}
