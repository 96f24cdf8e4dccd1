//! The collector's own series.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use axum::http::StatusCode;
use firstink_analysis::VantagePoint;
use firstink_core::Record;
use firstink_net::Series;
use prometheus::{Gauge, GaugeVec, Histogram, IntCounterVec};

use crate::error::STORE_IS_DOWN;
use crate::meters::OTHER;

/// At most this many sources get their own series, because a sender can make up any number of hops.
pub const MAX_SOURCES: usize = 50;

const QUERY_SECONDS: &[f64] = &[0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0];

const REFUSAL_REASONS: [&str; 8] = [
    "store",
    "overloaded",
    "rate",
    "too_large",
    "too_slow",
    "token",
    "forbidden",
    "unreadable",
];

/// Why one record of a batch was left out.
#[derive(Clone, Copy)]
pub enum Rejection {
    Invalid,
    NoId,
    WrongVantage,
}

impl Rejection {
    const ALL: [Self; 3] = [Self::Invalid, Self::NoId, Self::WrongVantage];

    fn name(self) -> &'static str {
        match self {
            Self::Invalid => "invalid",
            Self::NoId => "no_id",
            Self::WrongVantage => "wrong_vantage",
        }
    }
}

pub struct Health {
    series: Series,
    sources: Mutex<BTreeSet<VantagePoint>>,
    stored: IntCounterVec,
    rejected: IntCounterVec,
    refused: IntCounterVec,
    batches: IntCounterVec,
    /// The start of the latest round of joining that succeeded, in Unix ms.
    joined_up_to_ms: Mutex<f64>,
    join_lag: Gauge,
    pub query_seconds: Histogram,
    pub ready: Gauge,
    pub backlog_bytes: GaugeVec,
    pub(super) store_bytes: Gauge,
    pub(super) unfit_replicas: Gauge,
    pub(super) unjoined: Gauge,
    pub(super) joined_share: GaugeVec,
}

impl Health {
    pub fn new(now_ms: f64) -> Self {
        let series = Series::with_prefix("firstink");
        let source = &["vantage", "hop"];
        let results = [&["accepted"][..], &REFUSAL_REASONS].concat();
        Self {
            sources: Mutex::default(),
            stored: series.counters(
                "records_stored_total",
                "New records that are on disk.",
                source,
            ),
            rejected: series.counters_from_zero(
                "records_rejected_total",
                "Records that were left out of their batch for a fault of their own.",
                ("reason", &Rejection::ALL.map(Rejection::name)),
            ),
            refused: series.counters_from_zero(
                "records_refused_total",
                "Records of the batches that were read and then refused. Senders may try again.",
                ("reason", &["store", "rate"]),
            ),
            batches: series.counters_from_zero(
                "batches_total",
                "Batches that were accepted, or why they were refused.",
                ("result", &results),
            ),
            joined_up_to_ms: Mutex::new(now_ms),
            join_lag: series.gauge("join_lag_seconds", "The time since the join last kept up."),
            query_seconds: series.histogram(
                "query_seconds",
                "The time of a query, with its wait for a turn.",
                QUERY_SECONDS,
            ),
            ready: series.gauge("ready", "Whether records can be stored."),
            backlog_bytes: series.gauges(
                "backlog_bytes",
                "Bodies that wait to be stored.",
                &["sender"],
            ),
            store_bytes: series.gauge("store_bytes", "The size of the whole store on disk."),
            unfit_replicas: series.gauge(
                "store_unfit_replicas",
                "ClickHouse replicas that are down, empty or far behind.",
            ),
            unjoined: series.gauge(
                "join_backlog_records",
                "At most so many records wait to be joined.",
            ),
            joined_share: series.gauges(
                "joined_ratio",
                "The share of the last hour's records that have found a record from elsewhere.",
                source,
            ),
            series,
        }
    }

    pub fn count_stored(&self, records: &[Record]) {
        let mut sources = self.sources.lock().unwrap_or_else(PoisonError::into_inner);
        for record in records {
            let mut point = VantagePoint::of(record);
            if !sources.contains(&point) && sources.len() < MAX_SOURCES {
                sources.insert(point.clone());
            }
            if !sources.contains(&point) {
                point.hop = point.hop.map(|_| OTHER.into());
            }
            self.stored.with_label_values(&source_labels(&point)).inc();
        }
    }

    pub fn count_rejected(&self, rejection: Rejection) {
        self.rejected.with_label_values(&[rejection.name()]).inc();
    }

    pub fn count_refused(&self, records: usize, status: StatusCode, cause: &str) {
        let refused = self.refused.with_label_values(&[reason(status, cause)]);
        refused.inc_by(records as u64);
    }

    pub fn count_accepted_batch(&self) {
        self.batches.with_label_values(&["accepted"]).inc();
    }

    pub fn count_refused_batch(&self, status: StatusCode, cause: &str) {
        self.batches
            .with_label_values(&[reason(status, cause)])
            .inc();
    }

    pub fn note_join(&self, began_at_ms: f64) {
        let joined_up_to_ms = self.joined_up_to_ms.lock();
        *joined_up_to_ms.unwrap_or_else(PoisonError::into_inner) = began_at_ms;
    }

    pub fn text(&self, now_ms: f64) -> String {
        let joined_up_to_ms = self.joined_up_to_ms.lock();
        let lag_ms = now_ms - *joined_up_to_ms.unwrap_or_else(PoisonError::into_inner);
        self.join_lag.set(lag_ms.max(0.0) / 1000.0);
        self.series.text()
    }
}

/// A source without a hop gets an empty label, which Prometheus treats as no label.
pub fn source_labels(point: &VantagePoint) -> [&str; 2] {
    [
        point.vantage.name(),
        point.hop.as_deref().unwrap_or_default(),
    ]
}

/// Returns one of [`REFUSAL_REASONS`].
fn reason(status: StatusCode, cause: &str) -> &'static str {
    match status {
        _ if cause == STORE_IS_DOWN => "store",
        StatusCode::SERVICE_UNAVAILABLE => "overloaded",
        StatusCode::TOO_MANY_REQUESTS => "rate",
        StatusCode::PAYLOAD_TOO_LARGE => "too_large",
        StatusCode::REQUEST_TIMEOUT => "too_slow",
        StatusCode::UNAUTHORIZED => "token",
        StatusCode::FORBIDDEN => "forbidden",
        _ => "unreadable",
    }
}
