//! The edge's own series for Prometheus.

use std::sync::{Mutex, PoisonError};

use firstink_net::{OutboxCounts, Series};
use prometheus::{Gauge, IntCounterVec};

pub const ANSWERED: &str = "answered";
pub const UNREACHABLE: &str = "upstream_unreachable";
pub const TIMED_OUT: &str = "upstream_timeout";

pub struct Metrics {
    series: Series,
    requests: IntCounterVec,
    /// These counters catch up with the outbox's counts at each scrape.
    records: Mutex<IntCounterVec>,
    waiting: Gauge,
}

impl Metrics {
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

    pub fn text(&self, outbox: OutboxCounts) -> String {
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
