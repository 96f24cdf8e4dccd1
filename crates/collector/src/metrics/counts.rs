//! Decides when a stored record is counted.

use std::sync::{Mutex, MutexGuard, PoisonError};

use firstink_analysis::{ABANDONED_GRACE_MS, Finality};
use firstink_core::{Field, Outcome, Record};
use firstink_store::Store;

use super::grace::Grace;
use crate::config::Config;
use crate::meters::Meters;
use crate::otlp::forward::Forwarder;

/// After a restart, abandoned answers are sought among the requests that began up to this long ago.
const RESUME_WINDOW_MS: f64 = 3.0 * ABANDONED_GRACE_MS;

/// Counts each answer once, and forwards it as spans at the same moment.
pub struct Counts {
    state: Mutex<State>,
    forwarder: Option<Forwarder>,
}

struct State {
    meters: Meters,
    grace: Grace,
}

impl Counts {
    pub(super) fn new(config: &Config) -> Self {
        let meters = Meters::new(
            &config.metrics.labels,
            config.metrics.label_sets,
            &config.slo,
        );
        Self {
            state: Mutex::new(State {
                meters,
                grace: Grace::default(),
            }),
            forwarder: config.traces.otlp.clone().map(Forwarder::start),
        }
    }

    /// Takes records that were just stored, and were new.
    pub fn add(&self, records: impl Iterator<Item = Record>, now_ms: f64) {
        let State { meters, grace } = &mut *self.lock();
        for record in records {
            let id = record.text(Field::Id).unwrap_or_default();
            if grace.has_counted(id) {
                continue;
            }
            match Finality::of(&record) {
                Finality::Abandoned => grace.wait_for(id, now_ms),
                Finality::Presumed => {
                    grace.remember(id);
                    self.count(meters, record, now_ms);
                }
                Finality::Final => self.count(meters, record, now_ms),
            }
        }
    }

    /// Takes over the abandoned answers whose grace had not ended when this process started, since
    /// the process before it cannot have counted them.
    pub(super) fn resume(
        &self,
        store: &Store,
        started_ms: f64,
    ) -> Result<(), firstink_store::Error> {
        let in_grace = started_ms - ABANDONED_GRACE_MS..started_ms;
        store.scan(Some(started_ms - RESUME_WINDOW_MS), |record| {
            let received_ms = record.number(Field::Received);
            let was_waiting = received_ms.is_some_and(|ms| in_grace.contains(&ms));
            if was_waiting && record.outcome() == Some(Outcome::Abandoned) {
                let id = record.text(Field::Id).unwrap_or_default();
                self.lock().grace.wait_since_start(id, started_ms);
            }
            Ok(())
        })
    }

    /// Counts the answers that are still abandoned after their grace. The store is asked, because
    /// the final record may have gone to another collector.
    pub(super) fn settle(&self, store: &Store, now_ms: f64) -> Result<(), firstink_store::Error> {
        let due = self.lock().grace.take_due(now_ms);
        for record in store.get(&due)? {
            if record.outcome() != Some(Outcome::Abandoned) {
                continue;
            }
            let State { meters, grace } = &mut *self.lock();
            let id = record.text(Field::Id).unwrap_or_default();
            // An id falls due once for each `abandoned` record that came with it.
            if !grace.has_counted(id) {
                grace.remember(id);
                self.count(meters, record, now_ms);
            }
        }
        Ok(())
    }

    fn count(&self, meters: &mut Meters, record: Record, now_ms: f64) {
        if let Some(forwarder) = &self.forwarder {
            forwarder.add(&record);
        }
        meters.count(record, now_ms);
    }

    /// Returns a copy, so that writing it out holds up no commit.
    pub fn meters(&self) -> Meters {
        self.lock().meters.clone()
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_abandoned_answer_counts_once_and_only_after_its_grace() {
        let dir = tempfile::TempDir::new().unwrap();
        let store = Store::create(dir.path().join("a.db")).unwrap();
        let counts = Counts::new(&Config::default());
        let send = |id: &str, outcome: &str, now_ms| {
            let record = Record::from_json(&json!({"id": id, "outcome": outcome})).unwrap();
            assert_eq!(store.insert([&record]).unwrap(), [true]);
            counts.add([record].into_iter(), now_ms);
        };
        let at = |now_ms| {
            counts.settle(&store, now_ms).unwrap();
            let text = counts.meters().to_string();
            ["completed\"} ", "abandoned\"} "].map(|mark| {
                text.split(mark)
                    .nth(1)
                    .map_or("0", |it| &it[..1])
                    .to_owned()
            })
        };
        for id in ["returns", "leaves", "returns late"] {
            send(id, "abandoned", 0.0);
        }
        send("returns", "completed", 1.0);
        assert_eq!(at(ABANDONED_GRACE_MS - 1.0), ["1", "0"]);
        assert_eq!(at(ABANDONED_GRACE_MS), ["1", "2"]);
        send("returns late", "completed", ABANDONED_GRACE_MS + 1.0);
        assert_eq!(at(2.0 * ABANDONED_GRACE_MS), ["1", "2"]);
    }

    #[test]
    fn a_restart_counts_the_abandoned_answers_that_were_still_in_their_grace() {
        let dir = tempfile::TempDir::new().unwrap();
        let store = Store::create(dir.path().join("a.db")).unwrap();
        let started_ms = 1.8e12;
        for (id, outcome, age_ms) in [
            ("waiting", "abandoned", 1000.0),
            ("counted before", "abandoned", ABANDONED_GRACE_MS + 1000.0),
            ("final", "completed", 1000.0),
        ] {
            let json = json!({"id": id, "outcome": outcome, "received": started_ms - age_ms});
            store.insert([&Record::from_json(&json).unwrap()]).unwrap();
        }
        let counts = Counts::new(&Config::default());
        counts.resume(&store, started_ms).unwrap();
        counts
            .settle(&store, started_ms + ABANDONED_GRACE_MS)
            .unwrap();
        let text = counts.meters().to_string();
        assert!(text.contains("abandoned\"} 1\n"), "{text}");
        assert!(!text.contains("completed\"} 1"), "{text}");
    }
}
