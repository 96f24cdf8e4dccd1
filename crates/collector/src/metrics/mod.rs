//! Counts each stored answer once, for `GET /metrics` and for OTLP. The counts start at zero with the
//! process, and hold only what this collector has stored.

mod counts;
mod export;
mod grace;

use std::sync::Arc;
use std::thread;
use std::time::Duration;

pub use counts::Counts;
use firstink_store::Store;
use tokio::task::spawn_blocking;
use tokio::time::sleep;

use crate::clock::now_ms;
use crate::config::Config;

const SETTLE_INTERVAL: Duration = Duration::from_secs(10);

/// Creates the counts, and starts the tasks that settle and export them.
pub fn start(config: &Config, store: Arc<Store>) -> Arc<Counts> {
    let counts = Arc::new(Counts::new(config));
    if let Some(url) = &config.metrics.otlp {
        let interval = config.metrics.otlp_every;
        tokio::spawn(export::keep_sending(counts.clone(), url.clone(), interval));
    }
    // In a shared store, the records that wait are mostly those of other collectors, which count them.
    if !store.is_shared() {
        resume(counts.clone(), store.clone());
    }
    tokio::spawn(keep_settling(counts.clone(), store));
    counts
}

/// Reads on a thread of its own, which does not keep the process from ending.
fn resume(counts: Arc<Counts>, store: Arc<Store>) {
    let started_ms = now_ms();
    thread::spawn(move || {
        if let Err(error) = counts.resume(&store, started_ms) {
            tracing::error!(%error, "cannot count the answers that were abandoned before the start");
        }
    });
}

async fn keep_settling(counts: Arc<Counts>, store: Arc<Store>) {
    loop {
        sleep(SETTLE_INTERVAL).await;
        let counts = counts.clone();
        let store = store.clone();
        let settling = spawn_blocking(move || counts.settle(&store, now_ms()));
        if let Ok(Err(error)) = settling.await {
            tracing::error!(%error, "cannot count abandoned answers");
        }
    }
}
