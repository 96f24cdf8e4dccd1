//! Whether records can be stored. Anybody may ask, so the store is tried at most once a second.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use axum::extract::State;
use axum::http::StatusCode;
use firstink_store::Store;
use tokio::task::spawn_blocking;
use tokio::time::{Instant, timeout};

use crate::Shared;

const SUCCESS_HOLDS: Duration = Duration::from_secs(1);

/// A trial is a smaller write than a batch, so it must not clear a batch's failure at once.
const FAILURE_HOLDS: Duration = Duration::from_secs(5);

/// A store that takes longer over a trial counts as down.
const TRIAL_WITHIN: Duration = Duration::from_secs(3);

pub struct Readiness {
    store: Arc<Store>,
    /// Whether the latest write worked, and until when that holds.
    latest: Mutex<(bool, Instant)>,
    trial: Arc<tokio::sync::Mutex<()>>,
}

impl Readiness {
    pub fn new(store: Arc<Store>) -> Arc<Self> {
        Arc::new(Self {
            store,
            latest: Mutex::new((false, Instant::now())),
            trial: Arc::default(),
        })
    }

    /// Takes the result of a write.
    pub fn note<T, E>(&self, result: &Result<T, E>) {
        let holds = match result {
            Ok(_) => SUCCESS_HOLDS,
            Err(_) => FAILURE_HOLDS,
        };
        *self.latest() = (result.is_ok(), Instant::now() + holds);
    }

    pub async fn is_ready(self: &Arc<Self>) -> bool {
        if let Some(is_ready) = self.known() {
            return is_ready;
        }
        let _ = timeout(TRIAL_WITHIN, self.clone().try_store()).await;
        self.known().unwrap_or(false)
    }

    async fn try_store(self: Arc<Self>) {
        let turn = self.trial.clone().lock_owned().await;
        if self.known().is_some() {
            return;
        }
        let trial = spawn_blocking(move || {
            // A trial that hangs keeps its turn, so that no others pile up behind it.
            let _turn = turn;
            let result = self.store.check_writable();
            if let Err(error) = &result {
                tracing::error!(%error, "the collector is not ready");
            }
            self.note(&result);
        });
        let _ = trial.await;
    }

    fn known(&self) -> Option<bool> {
        let (is_ready, until) = *self.latest();
        (Instant::now() < until).then_some(is_ready)
    }

    fn latest(&self) -> MutexGuard<'_, (bool, Instant)> {
        self.latest.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub async fn readyz(State(collector): Shared) -> (StatusCode, &'static str) {
    if collector.readiness.is_ready().await {
        return (StatusCode::OK, "ready\n");
    }
    let cause = "records cannot be stored; the collector's log says why\n";
    (StatusCode::SERVICE_UNAVAILABLE, cause)
}
