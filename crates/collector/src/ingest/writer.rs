//! One thread does all writing. The batches that arrive during a commit share the next commit, and its sync to disk.

use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Instant;

use firstink_core::Record;
use firstink_store::Store;
use tokio::sync::oneshot;

use crate::clock::now_ms;
use crate::error::ApiError;
use crate::health::{Health, Readiness};
use crate::metrics::Counts;

struct PendingBatch {
    records: Vec<Record>,
    reply: oneshot::Sender<Result<usize, String>>,
}

/// The parts of the collector that are told of each commit.
pub struct Observers {
    pub counts: Arc<Counts>,
    pub health: Arc<Health>,
    pub readiness: Arc<Readiness>,
}

/// The queue needs no bound of its own: each batch in it holds room in a backlog.
pub struct Writer(mpsc::Sender<PendingBatch>);

impl Writer {
    pub fn start(store: Arc<Store>, observers: Observers) -> Self {
        let (sender, queue) = mpsc::channel();
        thread::spawn(move || keep_writing(&store, &observers, &queue));
        Self(sender)
    }

    /// Returns how many of the records were new, once all of them are on disk.
    pub async fn insert(&self, records: Vec<Record>) -> Result<usize, ApiError> {
        if records.is_empty() {
            return Ok(0);
        }
        let (reply, result) = oneshot::channel();
        self.0
            .send(PendingBatch { records, reply })
            .map_err(ApiError::unavailable)?;
        result
            .await
            .map_err(ApiError::unavailable)?
            .map_err(ApiError::unavailable)
    }
}

fn keep_writing(store: &Store, observers: &Observers, queue: &mpsc::Receiver<PendingBatch>) {
    let batching = store.batching();
    let mut commit_at = Instant::now();
    while let Ok(first) = queue.recv() {
        let mut record_count = first.records.len();
        let mut batches = vec![first];
        while record_count < batching.size {
            let wait = commit_at.saturating_duration_since(Instant::now());
            let Ok(next) = queue.recv_timeout(wait) else {
                break;
            };
            record_count += next.records.len();
            batches.push(next);
        }
        commit_at = Instant::now() + batching.pause;
        commit(store, observers, batches);
    }
}

/// Replies may fail to be sent. That is ignored, because a sender that has left will send its batch again.
fn commit(store: &Store, observers: &Observers, batches: Vec<PendingBatch>) {
    let result = store.insert(batches.iter().flat_map(|batch| &batch.records));
    observers.readiness.note(&result);
    let mut are_new = match result {
        Ok(are_new) => are_new.into_iter(),
        Err(error) => {
            for batch in batches {
                let _ = batch.reply.send(Err(error.to_string()));
            }
            return;
        }
    };
    for PendingBatch { mut records, reply } in batches {
        records.retain(|_| are_new.next() == Some(true));
        let new_count = records.len();
        observers.health.count_stored(&records);
        observers.counts.add(records.into_iter(), now_ms());
        let _ = reply.send(Ok(new_count));
    }
}
