//! Starts and stops a collector.

use std::sync::Arc;

use axum::Router;
use firstink_store::Store;
use tokio::sync::Semaphore;

use crate::clock::now_ms;
use crate::config::{Config, Listening};
use crate::pipeline::{handover, spans};
use crate::state::Collector;
use crate::{health, ingest, metrics, routes, upkeep};

const MAX_CONCURRENT_QUERIES: usize = 2;

/// An export lasts as long as its download, so it does not take a query's slot.
const MAX_CONCURRENT_EXPORTS: usize = 2;

/// A running collector.
pub struct Service(Arc<Collector>);

impl Service {
    /// Starts the collector's work in the background. `config` must have passed [`Config::check`] with the same
    /// `listening`. Call it within a Tokio runtime.
    pub fn start(store: Store, config: Config, listening: Listening) -> Self {
        let store = Arc::new(store);
        let is_public = config.is_public(listening);
        if let Some(age) = config.retention {
            tokio::spawn(upkeep::delete_old(store.clone(), age));
        }
        let health = Arc::new(health::Health::new(now_ms()));
        let readiness = health::Readiness::new(store.clone());
        upkeep::keep_joining(store.clone(), health.clone());
        let counts = metrics::start(&config, store.clone());
        let observers = ingest::Observers {
            counts: counts.clone(),
            health: health.clone(),
            readiness: readiness.clone(),
        };
        let collector = Arc::new(Collector {
            writer: ingest::Writer::start(store.clone(), observers),
            counts,
            pages: ingest::Intake::for_pages(&config, listening),
            servers: ingest::Intake::for_servers(&config),
            traces: Default::default(),
            arrivals: Default::default(),
            query_slots: Arc::new(Semaphore::new(MAX_CONCURRENT_QUERIES)),
            export_slots: Arc::new(Semaphore::new(MAX_CONCURRENT_EXPORTS)),
            health,
            readiness,
            survey: Default::default(),
            config,
            is_public,
            store,
        });
        tokio::spawn(spans::keep_looking_up(collector.clone()));
        tokio::spawn(handover::keep_taking_over(collector.clone()));
        Self(collector)
    }

    /// Returns the collector's routes, together with `more`, which only pages on loopback may use.
    pub fn router(&self, more: Router) -> Router {
        routes::router(self.0.clone(), more)
    }

    /// Stores the spans that are held only in memory. Call it once the last request has been answered.
    pub async fn stop(self) {
        handover::hand_over(&self.0).await;
    }
}
