//! Records on their way to a collector. Adding one never waits, whatever state the collector is in.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use firstink_core::Record;
use tokio::sync::Notify;
use tokio::time::{Instant, sleep, timeout};

use crate::Collector;

/// Past this, the oldest record is dropped. It holds about 10,000.
const MAX_WAITING_BYTES: usize = 32 << 20;

const MAX_BATCH: usize = 200;

/// Records that end together leave together.
const GATHER: Duration = Duration::from_millis(50);

/// The pause after a failure doubles from the first to the second.
const BACK_OFF: [Duration; 2] = [Duration::from_millis(250), Duration::from_secs(8)];

/// A bounded queue, and the task that empties it.
#[derive(Clone, Default)]
pub struct Outbox(Arc<Shared>);

#[derive(Default)]
struct Shared {
    queue: Mutex<Queue>,
    added: Notify,
    hurry: Notify,
}

#[derive(Default)]
struct Queue {
    records: VecDeque<String>,
    bytes: usize,
    /// Taken out, and not yet acknowledged.
    sending: usize,
    /// Since the last line in the log.
    dropped: usize,
    counts: OutboxCounts,
}

/// What has become of the records so far.
#[derive(Clone, Copy, Default)]
#[non_exhaustive]
pub struct OutboxCounts {
    /// The collector has them.
    pub sent: u64,
    /// The collector has found a fault in them.
    pub rejected: u64,
    /// There was no room for them.
    pub dropped: u64,
    /// They are still here.
    pub waiting: usize,
}

impl Queue {
    fn push(&mut self, json: String) {
        self.bytes += json.len();
        self.records.push_back(json);
        while self.bytes > MAX_WAITING_BYTES {
            self.take(1);
            self.dropped += 1;
            self.counts.dropped += 1;
        }
    }

    fn take(&mut self, most: usize) -> Vec<String> {
        let batch: Vec<_> = self.records.drain(..most.min(self.records.len())).collect();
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

    /// Waits until all is sent, but no longer than `patience`. Returns how many records are left.
    pub async fn flush(&self, patience: Duration) -> usize {
        self.0.hurry.notify_one();
        let deadline = Instant::now() + patience;
        loop {
            let left = self.counts().waiting;
            if left == 0 || Instant::now() > deadline {
                return left;
            }
            sleep(GATHER / 5).await;
        }
    }

    async fn send_forever(self, collector: Collector) {
        loop {
            let batch = self.next_batch();
            if batch.is_empty() {
                self.0.added.notified().await;
                sleep(GATHER).await;
                continue;
            }
            let mut pause = BACK_OFF[0];
            while !self.send(&collector, &batch).await {
                // Either way it is time to try again.
                let _ = timeout(pause, self.0.hurry.notified()).await;
                pause = BACK_OFF[1].min(pause * 2);
            }
        }
    }

    fn next_batch(&self) -> Vec<String> {
        let mut queue = self.queue();
        let batch = queue.take(MAX_BATCH);
        queue.sending = batch.len();
        batch
    }

    /// Returns whether the batch is done with.
    async fn send(&self, collector: &Collector, batch: &[String]) -> bool {
        let result = collector.send(batch).await;
        if let Ok(receipt) = &result {
            let counts = &mut self.queue().counts;
            counts.sent += (receipt.stored + receipt.duplicates) as u64;
            counts.rejected += receipt.rejected.len() as u64;
        }
        let (waiting, dropped) = Some(self.queue()).map_or((0, 0), |mut queue| {
            (queue.records.len(), std::mem::take(&mut queue.dropped))
        });
        if dropped > 0 {
            tracing::error!(
                dropped,
                "the queue for the collector was full, so its oldest records are lost"
            );
        }
        match &result {
            Ok(receipt) => receipt.rejected.iter().take(1).for_each(|first| {
                tracing::error!(
                    rejected = receipt.rejected.len(),
                    error = first.error,
                    "the collector rejected records"
                );
            }),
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
        ["a", "b", "c"]
            .iter()
            .for_each(|letter| queue.push(letter.repeat(MAX_WAITING_BYTES / 2)));
        let firsts: Vec<_> = queue
            .take(9)
            .iter()
            .map(|json| json[..1].to_owned())
            .collect();
        assert_eq!(
            (firsts, queue.dropped, queue.bytes),
            (vec!["b".into(), "c".into()], 1, 0)
        );
    }
}
