//! Deletes records that have grown too old.

use std::sync::Arc;
use std::time::Duration;

use firstink_store::Store;
use jiff::Timestamp;
use tokio::task::spawn_blocking;
use tokio::time::sleep;

const EVERY: Duration = Duration::from_secs(600);

pub async fn keep(store: Arc<Store>, age: Duration) {
    loop {
        let (store, oldest_ms) = (store.clone(), Timestamp::now().as_millisecond() as f64 - age.as_secs_f64() * 1000.0);
        match spawn_blocking(move || store.delete_before(oldest_ms)).await {
            Ok(Ok(0)) | Err(_) => {}
            Ok(Ok(deleted)) => tracing::info!(deleted, "records past the retention were deleted"),
            Ok(Err(error)) => tracing::error!(%error, "cannot delete old records"),
        }
        sleep(EVERY.min(age)).await;
    }
}
