//! What is done to the store in the background.

use std::ffi::OsStr;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use firstink_analysis::table::Limits;
use firstink_store::{Options, Store};
use jiff::Timestamp;
use tokio::task::spawn_blocking;
use tokio::time::sleep;

use crate::health::Health;
use crate::metrics::now_ms;
use crate::queries::QUERY_BYTES;

/// Work on this many records is logged, at most so often.
const WORTH_LOGGING: usize = 50_000;
const LOG_EVERY: Duration = Duration::from_secs(5);

const EVERY: Duration = Duration::from_secs(600);

const JOIN_EVERY: Duration = Duration::from_secs(5);

/// On a thread of its own, which does not keep the process from ending. What it leaves undone is done next time.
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
            thread::sleep(JOIN_EVERY);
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

/// Opens a store as a collector needs it. Its queries have a limit on their memory, and the log
/// follows long work, such as the upgrade of an older database.
pub fn open_store(db: impl AsRef<OsStr>) -> Result<Store, firstink_store::Error> {
    let logged_at = Mutex::new(None::<Instant>);
    let log = move |task, done, all| {
        let mut logged_at = logged_at.lock().unwrap_or_else(PoisonError::into_inner);
        let is_due = logged_at.is_none_or(|at| at.elapsed() >= LOG_EVERY);
        if all >= WORTH_LOGGING && (is_due || done == 0 || done == all) {
            *logged_at = Some(Instant::now());
            tracing::info!(done, all, "{task}");
        }
    };
    let options = Options {
        may_create: true,
        limits: Limits {
            bytes: QUERY_BYTES,
            ..Limits::default()
        },
        progress: Arc::new(log),
    };
    Store::open_with(db, options)
}
