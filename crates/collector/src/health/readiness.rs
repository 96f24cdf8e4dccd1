//! Whether records can be stored. Anybody may ask, so the store is tried at most once a second.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use firstink_store::Store;
use tokio::task::spawn_blocking;
use tokio::time::{Instant, timeout};

/// How long a write that worked counts as the answer.
const SUCCESS_TTL: Duration = Duration::from_secs(1);

/// A failure counts for longer. A trial is a smaller write than a batch, so it must not clear a batch's
/// failure at once.
const FAILURE_TTL: Duration = Duration::from_secs(5);

/// A store that takes longer over a trial write counts as down.
const TRIAL_TIMEOUT: Duration = Duration::from_secs(3);

#[derive(Clone, Copy)]
struct LatestWrite {
    has_worked: bool,
    expires_at: Instant,
}

pub struct Readiness {
    store: Arc<Store>,
    latest: Mutex<LatestWrite>,
    trial: Arc<tokio::sync::Mutex<()>>,
}

impl Readiness {
    pub fn new(store: Arc<Store>) -> Arc<Self> {
        Arc::new(Self {
            store,
            latest: Mutex::new(LatestWrite {
                has_worked: false,
                expires_at: Instant::now(),
            }),
            trial: Arc::default(),
        })
    }

    /// Takes the result of a write.
    pub fn note<T, E>(&self, result: &Result<T, E>) {
        let ttl = match result {
            Ok(_) => SUCCESS_TTL,
            Err(_) => FAILURE_TTL,
        };
        *self.latest() = LatestWrite {
            has_worked: result.is_ok(),
            expires_at: Instant::now() + ttl,
        };
    }

    pub async fn is_ready(self: &Arc<Self>) -> bool {
        if let Some(is_ready) = self.cached() {
            return is_ready;
        }
        let _ = timeout(TRIAL_TIMEOUT, self.clone().try_store()).await;
        self.cached().unwrap_or(false)
    }

    async fn try_store(self: Arc<Self>) {
        let guard = self.trial.clone().lock_owned().await;
        if self.cached().is_some() {
            return;
        }
        let trial = spawn_blocking(move || {
            // A trial that hangs keeps the lock, so that no others pile up behind it.
            let _guard = guard;
            let result = self.store.check_writable();
            if let Err(error) = &result {
                tracing::error!(%error, "the collector is not ready");
            }
            self.note(&result);
        });
        let _ = trial.await;
    }

    fn cached(&self) -> Option<bool> {
        let latest = *self.latest();
        (Instant::now() < latest.expires_at).then_some(latest.has_worked)
    }

    fn latest(&self) -> MutexGuard<'_, LatestWrite> {
        self.latest.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
