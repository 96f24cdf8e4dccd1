//! What is done to the store in the background.

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use firstink_store::Store;
use jiff::Timestamp;
use tokio::task::spawn_blocking;
use tokio::time::sleep;

const EVERY: Duration = Duration::from_secs(600);

const ROLL_UP_EVERY: Duration = Duration::from_secs(5);

/// On a thread of its own, which does not keep the process from ending. What it leaves undone is done next time.
pub fn roll_up(store: Arc<Store>) {
    thread::spawn(move || {
        loop {
            store.roll_up().unwrap_or_else(
                |error| tracing::error!(%error, "cannot prepare new records for reports"),
            );
            thread::sleep(ROLL_UP_EVERY);
        }
    });
}

pub async fn delete_old(store: Arc<Store>, age: Duration) {
    loop {
        let (store, oldest_ms) = (
            store.clone(),
            Timestamp::now().as_millisecond() as f64 - age.as_secs_f64() * 1000.0,
        );
        match spawn_blocking(move || store.expire(oldest_ms)).await {
            Ok(Ok(0)) | Err(_) => {}
            Ok(Ok(deleted)) => tracing::info!(deleted, "records past the retention were deleted"),
            Ok(Err(error)) => tracing::error!(%error, "cannot delete old records"),
        }
        sleep(EVERY.min(age)).await;
    }
}
