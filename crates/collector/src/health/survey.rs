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

const INTERVAL: Duration = Duration::from_secs(30);

/// A scrape waits this long for a survey. After that it gets the figures of the previous one.
const SCRAPE_TIMEOUT: Duration = Duration::from_secs(1);

/// Holds the time at which the latest survey began. The mutex is locked while a survey runs.
#[derive(Default)]
pub struct Survey(Arc<Mutex<Option<Instant>>>);

impl Survey {
    pub async fn refresh(&self, store: &Arc<Store>, health: &Arc<Health>) {
        let Ok(mut began_at) = self.0.clone().try_lock_owned() else {
            return;
        };
        if began_at.is_some_and(|at| at.elapsed() < INTERVAL) {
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
        let _ = timeout(SCRAPE_TIMEOUT, surveying).await;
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
