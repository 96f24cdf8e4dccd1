//! Records on their way to a collector. Adding one never waits, whatever state the collector is in.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use firstink_core::Record;
use tokio::sync::Notify;
use tokio::time::{Instant, sleep, timeout};

use crate::collector::Collector;

/// Past this size, which is about 10,000 records, the queue drops its oldest record.
const MAX_WAITING_BYTES: usize = 32 << 20;

const MAX_BATCH: usize = 200;

/// The sender waits this long after a record arrives, so that records which end together share a batch.
const BATCH_DELAY: Duration = Duration::from_millis(50);

const FLUSH_POLL_INTERVAL: Duration = Duration::from_millis(10);

/// The pause before a retry starts at this length, and doubles up to [`MAX_BACKOFF`].
const MIN_BACKOFF: Duration = Duration::from_millis(250);
const MAX_BACKOFF: Duration = Duration::from_secs(8);

/// A bounded queue, and the task that empties it.
#[derive(Clone, Default)]
pub struct Outbox(Arc<Shared>);

#[derive(Default)]
struct Shared {
    queue: Mutex<Queue>,
    added: Notify,
    retry_now: Notify,
}

#[derive(Default)]
struct Queue {
    records: VecDeque<String>,
    bytes: usize,
    /// The number of records that have left the queue, and are not yet acknowledged.
    sending: usize,
    /// The number of dropped records that the log has not reported yet.
    unlogged_drops: usize,
    counts: OutboxCounts,
}

/// What has become of the records so far.
#[derive(Clone, Copy, Default)]
#[non_exhaustive]
pub struct OutboxCounts {
    /// Records that the collector has accepted.
    pub sent: u64,
    /// Records in which the collector has found a fault.
    pub rejected: u64,
    /// Records for which the queue had no room.
    pub dropped: u64,
    /// Records that are queued or being sent.
    pub waiting: usize,
}

impl Queue {
    fn push(&mut self, json: String) {
        self.bytes += json.len();
        self.records.push_back(json);
        while self.bytes > MAX_WAITING_BYTES {
            self.take(1);
            self.unlogged_drops += 1;
            self.counts.dropped += 1;
        }
    }

    fn take(&mut self, max_count: usize) -> Vec<String> {
        let batch: Vec<_> = self
            .records
            .drain(..max_count.min(self.records.len()))
            .collect();
        self.bytes -= batch.iter().map(String::len).sum::<usize>();
        batch
    }
}

impl Outbox {
    /// Starts sending, on the current runtime.
    pub fn start(collector: Collector) -> Self {
        let outbox = Self::default();
        tokio::spawn(outbox.clone().send_forever(collector));
        outbox
    }

    /// Queues a record.
    pub fn add(&self, record: &Record) {
        let json = serde_json::to_string(record).unwrap_or_default();
        self.queue().push(json);
        self.0.added.notify_one();
    }

    /// What has become of the records so far.
    pub fn counts(&self) -> OutboxCounts {
        let queue = self.queue();
        OutboxCounts {
            waiting: queue.records.len() + queue.sending,
            ..queue.counts
        }
    }

    /// Waits until all is sent, but no longer than `max_wait`. Returns how many records are left.
    pub async fn flush(&self, max_wait: Duration) -> usize {
        self.0.retry_now.notify_one();
        let deadline = Instant::now() + max_wait;
        loop {
            let left = self.counts().waiting;
            if left == 0 || Instant::now() > deadline {
                return left;
            }
            sleep(FLUSH_POLL_INTERVAL).await;
        }
    }

    async fn send_forever(self, collector: Collector) {
        loop {
            let batch = self.next_batch();
            if batch.is_empty() {
                self.0.added.notified().await;
                sleep(BATCH_DELAY).await;
                continue;
            }
            let mut pause = MIN_BACKOFF;
            while !self.send(&collector, &batch).await {
                // A flush cuts the pause short. Either way, the retry comes next.
                let _ = timeout(pause, self.0.retry_now.notified()).await;
                pause = MAX_BACKOFF.min(pause * 2);
            }
        }
    }

    fn next_batch(&self) -> Vec<String> {
        let mut queue = self.queue();
        let batch = queue.take(MAX_BATCH);
        queue.sending = batch.len();
        batch
    }

    /// Returns false if the batch must be sent again.
    async fn send(&self, collector: &Collector, batch: &[String]) -> bool {
        let result = collector.send(batch).await;
        if let Ok(receipt) = &result {
            let counts = &mut self.queue().counts;
            counts.sent += (receipt.stored + receipt.duplicates) as u64;
            counts.rejected += receipt.rejected.len() as u64;
        }
        let waiting = self.queue().records.len();
        let dropped = std::mem::take(&mut self.queue().unlogged_drops);
        if dropped > 0 {
            tracing::error!(
                dropped,
                "the queue for the collector was full, so its oldest records are lost"
            );
        }
        match &result {
            Ok(receipt) => {
                if let Some(first) = receipt.rejected.first() {
                    tracing::error!(
                        rejected = receipt.rejected.len(),
                        error = first.error,
                        "the collector rejected records"
                    );
                }
            }
            Err(error) => {
                tracing::warn!(waiting = waiting + batch.len(), %error, "records wait for the collector")
            }
        }
        result.is_ok()
    }

    fn queue(&self) -> MutexGuard<'_, Queue> {
        self.0.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::{MAX_WAITING_BYTES, Queue};

    #[test]
    fn a_full_queue_drops_its_oldest_and_counts_them() {
        let mut queue = Queue::default();
        for letter in ["a", "b", "c"] {
            queue.push(letter.repeat(MAX_WAITING_BYTES / 2));
        }
        let firsts: Vec<_> = queue
            .take(9)
            .iter()
            .map(|json| json[..1].to_owned())
            .collect();
        assert_eq!(firsts, ["b", "c"]);
        assert_eq!(queue.unlogged_drops, 1);
        assert_eq!(queue.bytes, 0);
    }
}
