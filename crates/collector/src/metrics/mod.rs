//! `GET /metrics`, and the same counts as OTLP. They start at zero with the process, and hold only
//! what this collector has stored.

mod export;
mod grace;
mod settings;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crate::meters::Meters;
use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use firstink_analysis::Finality;
use firstink_core::{Field, Outcome, Record};
use firstink_net::PROMETHEUS_TEXT;
use firstink_store::Store;
use grace::Grace;
use jiff::Timestamp;
pub use settings::Metrics;
use tokio::task::spawn_blocking;
use tokio::time::sleep;

use crate::otlp::forward::Forwarder;
use crate::{Config, Shared, health};

const SETTLE_EVERY: Duration = Duration::from_secs(10);

/// Counts each answer once, and forwards it then.
pub struct Counts {
    state: Mutex<(Meters, Grace)>,
    forwarder: Option<Forwarder>,
}

impl Counts {
    fn new(config: &Config) -> Self {
        let meters = Meters::new(
            &config.metrics.labels,
            config.metrics.label_sets,
            &config.slo,
        );
        Self {
            state: Mutex::new((meters, Grace::default())),
            forwarder: config.traces.otlp.clone().map(Forwarder::start),
        }
    }

    /// Starts the tasks that go with them.
    pub fn start(config: &Config, store: Arc<Store>) -> Arc<Self> {
        let counts = Arc::new(Self::new(config));
        if let Some(url) = &config.metrics.otlp {
            tokio::spawn(export::keep_sending(
                counts.clone(),
                url.clone(),
                config.metrics.otlp_every,
            ));
        }
        let own = counts.clone();
        tokio::spawn(async move {
            loop {
                sleep(SETTLE_EVERY).await;
                let (counts, store) = (own.clone(), store.clone());
                if let Ok(Err(error)) =
                    spawn_blocking(move || counts.settle(&store, now_ms())).await
                {
                    tracing::error!(%error, "cannot count abandoned answers");
                }
            }
        });
        counts
    }

    /// Takes records that were just stored, and were new.
    pub fn add(&self, records: impl Iterator<Item = Record>, now_ms: f64) {
        let (meters, grace) = &mut *self.lock();
        for record in records {
            let id = record.text(Field::Id).unwrap_or_default();
            match Finality::of(&record) {
                _ if grace.has_counted(id) => {}
                Finality::Abandoned => grace.wait_for(id, now_ms),
                Finality::Presumed => {
                    grace.remember(id);
                    self.count(meters, record, now_ms);
                }
                Finality::Final => self.count(meters, record, now_ms),
            }
        }
    }

    /// Counts the answers that are still abandoned after their grace. The store is asked, because
    /// the final record may have gone to another collector.
    fn settle(&self, store: &Store, now_ms: f64) -> Result<(), firstink_store::Error> {
        let due = self.lock().1.take_due(now_ms);
        for record in store
            .get(&due)?
            .into_iter()
            .filter(|record| record.outcome() == Some(Outcome::Abandoned))
        {
            let (meters, grace) = &mut *self.lock();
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

    /// A copy, so that writing it out holds up no commit.
    fn meters(&self) -> Meters {
        self.lock().0.clone()
    }

    fn lock(&self) -> MutexGuard<'_, (Meters, Grace)> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub async fn scrape(State(collector): Shared) -> impl IntoResponse {
    let own = health::scrape(&collector).await;
    let text = format!("{}{}{own}", collector.counts.meters(), collector.traces);
    ([(CONTENT_TYPE, PROMETHEUS_TEXT)], text)
}

pub fn now_ms() -> f64 {
    Timestamp::now().as_millisecond() as f64
}

#[cfg(test)]
mod tests {
    use firstink_analysis::ABANDONED_GRACE_MS;
    use serde_json::json;

    use super::*;

    #[test]
    fn an_abandoned_answer_counts_once_and_only_after_its_grace() {
        let dir = tempfile::TempDir::new().unwrap();
        let (store, counts) = (
            Store::create(dir.path().join("a.db")).unwrap(),
            Counts::new(&Config::default()),
        );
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
        ["returns", "leaves", "returns late"]
            .iter()
            .for_each(|id| send(id, "abandoned", 0.0));
        send("returns", "completed", 1.0);
        assert_eq!(at(ABANDONED_GRACE_MS - 1.0), ["1", "0"]);
        assert_eq!(at(ABANDONED_GRACE_MS), ["1", "2"]);
        send("returns late", "completed", ABANDONED_GRACE_MS + 1.0);
        assert_eq!(at(2.0 * ABANDONED_GRACE_MS), ["1", "2"]);
    }
}
