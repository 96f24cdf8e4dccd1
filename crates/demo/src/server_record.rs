//! The simulated server's own record of an answer.

use std::time::Instant;

use firstink_core::{Field, Outcome, Record};
use firstink_net::{Outbox, random_id, unix_ms};

use crate::scenario::Scenario;

/// The record is sent when this is dropped, however the answer ended.
pub struct ServerRecord {
    /// The id of the response, and of its record.
    pub id: String,
    outbox: Outbox,
    scenario: Scenario,
    start: Instant,
    record: Record,
}

impl ServerRecord {
    pub fn start(outbox: Outbox, scenario: Scenario) -> Self {
        let id = format!("simulated-{}", &random_id()[..16]);
        let mut record = Record::default();
        record.set_text(Field::Id, &id);
        record.set_text(Field::ResponseId, &id);
        record.set_text(Field::Vantage, "server");
        record.set_text(Field::Model, "simulated");
        // The answer counts as aborted until its last token has gone out.
        record.set_text(Field::Outcome, Outcome::Aborted.name());
        record.measure(Field::Time, unix_ms());
        Self {
            id,
            outbox,
            scenario,
            start: Instant::now(),
            record,
        }
    }

    /// Notes that the write which was due at this time has gone out.
    pub fn note_write(&mut self, due_ms: f64) {
        let Scenario {
            ttft_ms, queue_ms, ..
        } = self.scenario;
        if due_ms >= ttft_ms.into() && self.record.get(Field::ServerFirstTokenMs).is_none() {
            let first_ms = self.elapsed_ms();
            self.record
                .measure(Field::ServerFirstTokenMs, Some(first_ms));
            self.record.measure(Field::QueueMs, Some(queue_ms.into()));
            self.record
                .measure(Field::PrefillMs, Some(first_ms - f64::from(queue_ms)));
        }
        if due_ms >= self.scenario.last_due_ms() {
            self.record
                .set_text(Field::Outcome, Outcome::Completed.name());
        }
    }

    fn elapsed_ms(&self) -> f64 {
        self.start.elapsed().as_secs_f64() * 1000.0
    }
}

impl Drop for ServerRecord {
    fn drop(&mut self) {
        self.record.measure(Field::TotalMs, Some(self.elapsed_ms()));
        self.outbox.add(&self.record);
    }
}
