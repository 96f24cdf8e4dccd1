//! Opens the collector's store.

use std::ffi::OsStr;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use firstink_analysis::table::Limits;
use firstink_store::{IfMissing, Options, Store};

/// The groups of one query may take this much memory.
const MAX_QUERY_BYTES: usize = 150_000_000;

/// The progress of work on at least this many records is logged.
const MIN_RECORDS_TO_LOG: usize = 50_000;
const LOG_INTERVAL: Duration = Duration::from_secs(5);

/// Opens a store as a collector needs it. Its queries have a limit on their memory, and the log
/// follows long work, such as the upgrade of an older database.
pub fn open_store(db: impl AsRef<OsStr>) -> Result<Store, firstink_store::Error> {
    let logged_at = Mutex::new(None::<Instant>);
    let log = move |task, done, all| {
        let mut logged_at = logged_at.lock().unwrap_or_else(PoisonError::into_inner);
        let is_due = logged_at.is_none_or(|at| at.elapsed() >= LOG_INTERVAL);
        if all >= MIN_RECORDS_TO_LOG && (is_due || done == 0 || done == all) {
            *logged_at = Some(Instant::now());
            tracing::info!(done, all, "{task}");
        }
    };
    let options = Options {
        if_missing: IfMissing::Create,
        limits: Limits {
            bytes: MAX_QUERY_BYTES,
            ..Limits::default()
        },
        progress: Arc::new(log),
    };
    Store::open_with(db, options)
}
