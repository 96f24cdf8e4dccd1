//! From an answer to its record, and on to the app and the collector.

use firstink_core::{Ending, Field, Record};
use wasm_bindgen::JsValue;

use super::Engine;
use crate::answer::Answer;
use crate::platform::now;

/// In Firefox an app that calls `text()` can have the end of a body this long before the tap does.
const CATCH_UP_MS: f64 = 50.0;

impl Engine {
    pub fn flush(&mut self, done: &JsValue) {
        self.flushes.push(done.clone());
        // The app may just have shown text that no frame has painted yet.
        self.answers
            .iter_mut()
            .for_each(|answer| answer.quiet_ms = 0.0);
        self.flushed_at = now();
        self.end_flushes(self.flushed_at);
    }

    /// Passes the waiting flushes on to the outbox, once every answer that has ended is there.
    pub(super) fn end_flushes(&mut self, now: f64) {
        let has_caught_up = now - self.flushed_at > CATCH_UP_MS
            && self.answers.iter().all(|answer| answer.end.is_none());
        while let Some(done) = self
            .flushes
            .pop_if(|_| has_caught_up || self.watch.is_none())
        {
            self.outbox.flush(&done);
        }
    }

    pub fn under_way(&self) -> Vec<Record> {
        let answers = self
            .answers
            .iter()
            .filter(|answer| answer.counts(Ending::Abandoned));
        let as_it_stands = |answer: &Answer| {
            let mut record = self.record(answer, now());
            if answer.end.is_none() {
                record.remove(Field::Outcome);
            }
            record
        };
        answers.map(as_it_stands).collect()
    }

    /// Takes an answer out and delivers its record.
    pub(super) fn finish(&mut self, index: usize, now: f64) {
        let answer = self.answers.remove(index);
        let record = self.record(&answer, now);
        if let Some(claim) = answer
            .claim()
            .filter(|_| record.get(Field::LeadMs).is_some())
        {
            self.turns.settle(claim);
        }
        if answer.is_sampled() {
            self.outbox
                .deliver(&self.settings, &record, answer.start_at, true);
        } else {
            self.settings.explain("sampled_out", &answer.exchange);
        }
    }

    /// Stops following an open stream, because a limit of ours is reached.
    pub(super) fn give_up(&mut self, index: usize, now: f64, reason: &'static str) {
        let Some(answer) = self.answers.get_mut(index) else {
            return;
        };
        if answer.counts(Ending::Abandoned) {
            answer.timeline.give_up(reason);
            answer.view.blind(reason);
            answer.lost_to = Some(reason);
            self.finish(index, now);
        } else {
            let id = answer.id;
            self.dismiss(id, reason);
        }
    }

    /// Finishes the answers that have ended, and sends the open ones as abandoned. Unless this
    /// `is_final`, those are followed further, and their final records replace these.
    pub(super) fn wind_up(&mut self, now: f64, is_final: bool) {
        let is_due = |answer: &Answer| {
            answer.end.is_some() || (is_final && answer.counts(Ending::Abandoned))
        };
        while let Some(index) = self.answers.iter().position(is_due) {
            self.finish(index, now);
        }
        for index in 0..self.answers.len() {
            let answer = &self.answers[index];
            if answer.counts(Ending::Abandoned)
                && !answer.was_sent_as_abandoned
                && answer.is_sampled()
            {
                let mut record = self.record(answer, now);
                record.set_text(Field::Outcome, "abandoned");
                self.outbox
                    .deliver(&self.settings, &record, answer.start_at, false);
                self.answers[index].was_sent_as_abandoned = true;
            }
        }
        self.outbox.send_all();
    }

    fn record(&self, answer: &Answer, now: f64) -> Record {
        let has_gesture = answer.claim().is_some_and(|claim| {
            let mut rivals = self
                .answers
                .iter()
                .filter_map(Answer::claim)
                .chain(self.turns.claims().iter().copied());
            !rivals.any(|rival| rival.beats(&claim))
        });
        let mut record = answer.record(now, has_gesture);
        answer.view.write_to(
            &mut record,
            answer.start_at,
            self.watch.as_ref().and_then(|watch| watch.screen.as_ref()),
        );
        answer.conclude(&mut record);
        record
    }
}
