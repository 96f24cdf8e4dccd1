//! One thread writes. Batches that arrive during a commit share the next one, and so its sync.

use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Instant;

use firstink_core::Record;
use firstink_store::Store;
use tokio::sync::oneshot;

use crate::Refusal;
use crate::health::{Health, Readiness};
use crate::metrics::{Counts, now_ms};

struct Batch {
    records: Vec<Record>,
    reply: oneshot::Sender<Result<usize, String>>,
}

/// Those that learn of each commit.
pub struct Observers {
    pub counts: Arc<Counts>,
    pub health: Arc<Health>,
    pub readiness: Arc<Readiness>,
}

/// The queue needs no bound of its own: each batch in it holds room in a backlog.
pub struct Writer(mpsc::Sender<Batch>);

impl Writer {
    pub fn start(store: Arc<Store>, observers: Observers) -> Self {
        let (sender, waiting) = mpsc::channel::<Batch>();
        thread::spawn(move || {
            let ((enough, pause), mut due) = (store.ideal_insert(), Instant::now());
            while let Ok(first) = waiting.recv() {
                let (mut count, mut batches) = (first.records.len(), vec![first]);
                while count < enough
                    && let Ok(next) =
                        waiting.recv_timeout(due.saturating_duration_since(Instant::now()))
                {
                    count += next.records.len();
                    batches.push(next);
                }
                due = Instant::now() + pause;
                commit(&store, &observers, batches);
            }
        });
        Self(sender)
    }

    /// Returns how many were new, once all are on disk.
    pub async fn insert(&self, records: Vec<Record>) -> Result<usize, Refusal> {
        if records.is_empty() {
            return Ok(0);
        }
        let (reply, result) = oneshot::channel();
        self.0
            .send(Batch { records, reply })
            .map_err(Refusal::unavailable)?;
        result
            .await
            .map_err(Refusal::unavailable)?
            .map_err(Refusal::unavailable)
    }
}

fn commit(store: &Store, observers: &Observers, batches: Vec<Batch>) {
    let result = store.insert(batches.iter().flat_map(|batch| &batch.records));
    observers.readiness.note(&result);
    let mut are_new = result
        .map(Vec::into_iter)
        .map_err(|error| error.to_string());
    for Batch { records, reply } in batches {
        let stored = are_new.as_mut().map(|are_new| {
            let new: Vec<_> = records
                .into_iter()
                .filter(|_| are_new.next() == Some(true))
                .collect();
            let count = new.len();
            observers.health.count_stored(&new);
            observers.counts.add(new.into_iter(), now_ms());
            count
        });
        // A sender that has left will send the batch again.
        let _ = reply.send(stored.map_err(|error| error.clone()));
    }
}
