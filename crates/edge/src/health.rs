//! The edge's own health and series. They have a listener of their own, since every path of the proxy is the app's.

use std::future::ready;
use std::io;
use std::net::TcpListener;
use std::sync::{Arc, Mutex, PoisonError};

use firstink_net::{Lifetime, OutboxCounts, PROMETHEUS_TEXT, Protocols, Series, serve};
use http::{HeaderValue, Response, StatusCode, header};
use prometheus::{Gauge, IntCounterVec};

use crate::{Body, Edge, whole};

pub const ANSWERED: &str = "answered";
pub const UNREACHABLE: &str = "upstream_unreachable";
pub const TIMED_OUT: &str = "upstream_timeout";

pub struct Health {
    series: Series,
    requests: IntCounterVec,
    /// They follow the outbox's counts at each scrape.
    records: Mutex<IntCounterVec>,
    waiting: Gauge,
}

impl Health {
    pub fn new() -> Self {
        let series = Series::with_prefix("firstink_edge");
        let records = series.counters(
            "records_total",
            "Records that the collector has taken or rejected, and those that there was no room for.",
            &["result"],
        );
        Self {
            requests: series.counters_from_zero(
                "requests_total",
                "Requests that the upstream answered, with any status, or why it did not.",
                ("result", &[ANSWERED, UNREACHABLE, TIMED_OUT]),
            ),
            records: Mutex::new(records),
            waiting: series.gauge("records_waiting", "Records that wait for the collector."),
            series,
        }
    }

    pub fn count_request(&self, result: &str) {
        self.requests.with_label_values(&[result]).inc();
    }

    fn text(&self, outbox: OutboxCounts) -> String {
        let records = self.records.lock().unwrap_or_else(PoisonError::into_inner);
        for (result, count) in [
            ("sent", outbox.sent),
            ("rejected", outbox.rejected),
            ("dropped", outbox.dropped),
        ] {
            let counter = records.with_label_values(&[result]);
            counter.inc_by(count.saturating_sub(counter.get()));
        }
        self.waiting.set(outbox.waiting as f64);
        self.series.text()
    }
}

/// It answers until the process ends, also while the proxy drains.
pub async fn serve_health(listener: TcpListener, edge: Arc<Edge>) -> io::Result<()> {
    let handle = move |request: http::Request<_>| ready(answer(&edge, request.uri().path()));
    serve(listener, Lifetime::default(), Protocols::Http1, handle).await
}

/// Traffic flows without the collector, so readiness does not depend on that.
fn answer(edge: &Edge, path: &str) -> Response<Body> {
    let (status, text) = match path {
        "/healthz" => (StatusCode::OK, "ok\n".into()),
        "/readyz" if edge.lifetime.is_stopping() => (
            StatusCode::SERVICE_UNAVAILABLE,
            "the edge is stopping\n".into(),
        ),
        "/readyz" => (StatusCode::OK, "ready\n".into()),
        "/metrics" => (StatusCode::OK, edge.health.text(edge.outbox.counts())),
        _ => (
            StatusCode::NOT_FOUND,
            "use /healthz, /readyz or /metrics\n".into(),
        ),
    };
    let mut response = Response::new(whole(text));
    *response.status_mut() = status;
    let content_type = HeaderValue::from_static(PROMETHEUS_TEXT);
    response
        .headers_mut()
        .insert(header::CONTENT_TYPE, content_type);
    response
}
