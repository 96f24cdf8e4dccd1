//! What all requests and background tasks share.

use std::sync::Arc;

use firstink_store::Store;
use tokio::sync::Semaphore;

use crate::arrivals::Arrivals;
use crate::config::Config;
use crate::health::{Health, Readiness, Survey};
use crate::ingest::{Intake, Writer};
use crate::metrics::Counts;
use crate::otlp::traces::Traces;

pub struct Collector {
    pub config: Config,
    /// Whether the collector can be reached from other machines.
    pub is_public: bool,
    pub store: Arc<Store>,
    pub writer: Writer,
    pub counts: Arc<Counts>,
    /// Pages and servers have their own limits, so that no page can crowd a server out.
    pub pages: Intake,
    pub servers: Intake,
    pub traces: Traces,
    pub arrivals: Arrivals,
    pub health: Arc<Health>,
    pub readiness: Arc<Readiness>,
    pub survey: Survey,
    pub query_slots: Arc<Semaphore>,
    pub export_slots: Arc<Semaphore>,
}

/// The extractor with which a handler gets the collector.
pub type Shared = axum::extract::State<Arc<Collector>>;
