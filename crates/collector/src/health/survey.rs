//! The series that take a query of the store. A collector that nobody scrapes never asks for them.

use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use firstink_analysis::{Query, count_joined};
use firstink_store::Store;
use jiff::Timestamp;
use tokio::sync::Mutex;
use tokio::task::spawn_blocking;
use tokio::time::{Instant, timeout};

use super::series::{Health, MAX_SOURCES, source_labels};

const EVERY: Duration = Duration::from_secs(30);

/// A scrape waits no longer for it, and then has the figures of the survey before.
const PATIENCE: Duration = Duration::from_secs(1);

/// When the latest survey began. It is locked while one runs.
#[derive(Default)]
pub struct Survey(Arc<Mutex<Option<Instant>>>);

impl Survey {
    pub async fn refresh(&self, store: &Arc<Store>, health: &Arc<Health>) {
        let Ok(mut began_at) = self.0.clone().try_lock_owned() else {
            return;
        };
        if began_at.is_some_and(|at| at.elapsed() < EVERY) {
            return;
        }
        let store = store.clone();
        let health = health.clone();
        let surveying = spawn_blocking(move || {
            *began_at = Some(Instant::now());
            if let Err(error) = survey(&store, &health) {
                tracing::error!(%error, "cannot measure the store for /metrics");
            }
        });
        let _ = timeout(PATIENCE, surveying).await;
    }
}

fn survey(store: &Store, health: &Health) -> Result<(), Box<dyn Error>> {
    let status = store.status()?;
    health.store_bytes.set(status.bytes as f64);
    health.unjoined.set(status.unjoined as f64);
    health.unfit_replicas.set(status.unfit_replicas as f64);

    let last_hour = Query::parse([("since", "1h")], Timestamp::now())?;
    let sources = count_joined(&last_hour, &*store.table()?)?;
    health.joined_share.reset();
    for source in sources.iter().take(MAX_SOURCES) {
        let share = source.joined as f64 / source.records as f64;
        let labels = source_labels(&source.point);
        health.joined_share.with_label_values(&labels).set(share);
    }
    Ok(())
}
