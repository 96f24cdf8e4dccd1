//! Joins new records and deletes old ones, in the background.

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use firstink_store::Store;
use tokio::task::spawn_blocking;
use tokio::time::sleep;

use crate::clock::now_ms;
use crate::health::Health;

const RETENTION_INTERVAL: Duration = Duration::from_secs(600);
const JOIN_INTERVAL: Duration = Duration::from_secs(5);

/// Joins on a thread of its own, which does not keep the process from ending. The next process does what is left.
pub fn keep_joining(store: Arc<Store>, health: Arc<Health>) {
    thread::spawn(move || {
        loop {
            let began_at_ms = now_ms();
            match store.keep_up() {
                Ok(()) => health.note_join(began_at_ms),
                Err(error) => {
                    tracing::error!(%error, "cannot join new records, or copy the log into the database");
                }
            }
            thread::sleep(JOIN_INTERVAL);
        }
    });
}

pub async fn delete_old(store: Arc<Store>, age: Duration) {
    loop {
        let store = store.clone();
        let oldest_ms = now_ms() - age.as_secs_f64() * 1000.0;
        match spawn_blocking(move || store.expire(oldest_ms)).await {
            Ok(Ok(0)) | Err(_) => {}
            Ok(Ok(deleted)) => tracing::info!(deleted, "records past the retention were deleted"),
            Ok(Err(error)) => tracing::error!(%error, "cannot delete old records"),
        }
        sleep(RETENTION_INTERVAL.min(age)).await;
    }
}
