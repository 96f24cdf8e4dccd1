//! The simulated server's own record of an answer.

use std::time::Instant;

use firstink_core::{Field, Outcome, Record};
use firstink_net::{Outbox, random_id, unix_ms};

use crate::scenario::Scenario;

/// Sent when it is dropped, however the answer ended.
pub struct Account {
    /// The response's.
    pub id: String,
    outbox: Outbox,
    scenario: Scenario,
    start: Instant,
    record: Record,
}

impl Account {
    pub fn open(outbox: Outbox, scenario: Scenario) -> Self {
        let (id, mut record) = (
            format!("simulated-{}", &random_id()[..16]),
            Record::default(),
        );
        let texts = [
            (Field::Id, &id[..]),
            (Field::ResponseId, &id),
            (Field::Vantage, "server"),
            (Field::Model, "simulated"),
        ];
        texts
            .iter()
            .for_each(|(field, text)| record.set_text(*field, text));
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

    /// The write that was due at this time has gone out.
    pub fn sent(&mut self, due_ms: f64) {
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
        if due_ms >= self.scenario.due_ms(self.scenario.tokens() - 1) {
            self.record
                .set_text(Field::Outcome, Outcome::Completed.name());
        }
    }

    fn elapsed_ms(&self) -> f64 {
        self.start.elapsed().as_secs_f64() * 1000.0
    }
}

impl Drop for Account {
    fn drop(&mut self) {
        self.record.measure(Field::TotalMs, Some(self.elapsed_ms()));
        self.outbox.add(&self.record);
    }
}
