//! Decides when an answer is finished, and delivers its record to the app and the collector.

use firstink_core::{Field, Record};
use js_sys::Function;

use super::Engine;
use crate::answer::Answer;
use crate::browser::now;
use crate::screen::Target;
use crate::search::Trigger;
use crate::turn::Role;

/// A record is finished once its stream has ended and no text has appeared for this long.
const SETTLE_MS: f64 = 1_000.0;

/// This replaces [`SETTLE_MS`] while the app waits for `flush`. It lets the last text be painted.
const FLUSH_SETTLE_MS: f64 = 100.0;

/// In Firefox an app that calls `text()` can have the end of a body this long before the tap does.
const CATCH_UP_MS: f64 = 50.0;

/// Leaving a page fires several events. Provisional records of one answer are at least this far apart.
const PROVISIONAL_INTERVAL_MS: f64 = 1_000.0;

impl Engine {
    pub fn flush(&mut self, done: &Function) {
        self.flushes.push(done.clone());
        // The app may just have shown text that no frame has painted yet.
        for answer in &mut self.answers {
            answer.quiet_ms = 0.0;
        }
        self.flushed_at = now();
        self.end_flushes(self.flushed_at);
    }

    /// Passes the waiting flushes on to the outbox, once every answer that has ended is there.
    pub(super) fn end_flushes(&mut self, now: f64) {
        let catch_up_ms = match self.search {
            Some(_) => CATCH_UP_MS + FLUSH_SETTLE_MS,
            None => CATCH_UP_MS,
        };
        let has_caught_up =
            now - self.flushed_at > catch_up_ms && self.answers.iter().all(Answer::is_open);
        if has_caught_up || self.watch.is_none() {
            for done in self.flushes.drain(..) {
                self.outbox.flush(&done);
            }
        }
    }

    pub fn under_way(&mut self) -> Vec<Record> {
        self.update_turns();
        let mut records = Vec::new();
        for answer in self.answers.iter().filter(|answer| answer.is_confirmed()) {
            let mut record = self.record(answer, now());
            if answer.is_open() {
                record.remove(Field::Outcome);
            }
            records.push(record);
        }
        records
    }

    /// Delivers the records of the answers that have ended and whose text has stopped appearing.
    pub(super) fn finish_settled(&mut self, now: f64) {
        while let Some(index) = self.answers.iter().position(|it| self.is_settled(it, now)) {
            self.finish(index, now);
        }
    }

    /// Takes an answer out and delivers its record.
    pub(super) fn finish(&mut self, index: usize, now: f64) {
        let answer = &self.answers[index];
        let record = self.record(answer, now);
        if record.entry(Field::Missing, Field::FirstPaintMs.name()) == Some("not_shown") {
            self.explain_missing_target(answer.view.target.as_ref());
        }
        let is_over = self
            .turns
            .get(answer.request.turn)
            .is_some_and(|it| it.is_over());
        if is_over && !answer.is_opaque() && record.get(Field::WaitMs).is_some() {
            self.end_search_for(index, now);
        }
        let answer = self.answers.remove(index);
        if let Some(turn) = self.turns.get_mut(answer.request.turn) {
            let mut progress = answer.progress();
            progress.ended_at.get_or_insert(now);
            turn.update(answer.id, progress);
            turn.mark_recorded(answer.id);
        }
        self.outbox
            .deliver(&self.settings, &record, answer.request.start_at);
    }

    /// Stops following an open stream, because a limit of ours is reached.
    pub(super) fn give_up(&mut self, index: usize, now: f64, reason: &'static str) {
        let answer = &mut self.answers[index];
        if answer.is_confirmed() {
            answer.timeline.give_up(reason);
            answer.view.stop(reason);
            answer.stopped_by = Some(reason);
            self.finish(index, now);
        } else {
            self.dismiss(index, now, reason);
        }
    }

    /// Finishes every answer that can be finished, because the page may never run again.
    pub(super) fn finish_ended(&mut self, now: f64) {
        self.end_finished_answers();
        self.update_turns();
        self.evaluate_search(now, Trigger::Leaving);
        while let Some(index) = self.answers.iter().position(|answer| !answer.is_open()) {
            self.finish(index, now);
        }
    }

    /// Sends provisional records that call the open answers abandoned. The kit goes on following those
    /// answers, and their final records replace these.
    pub(super) fn send_provisional_records(&mut self, now: f64) {
        for index in 0..self.answers.len() {
            let answer = &mut self.answers[index];
            if answer.is_confirmed() && is_time_for_provisional(&mut answer.provisional_at, now) {
                let record = self.record(&self.answers[index], now);
                self.outbox.deliver_provisional(&self.settings, &record);
            }
        }
    }

    pub(super) fn record(&self, answer: &Answer, now: f64) -> Record {
        let turn = self.turns.get(answer.request.turn);
        let role = turn.map_or_else(Role::default, |turn| turn.role_of(answer.id));
        let turn_random = turn.map_or(0.0, |turn| turn.random);
        let reactions = self.watched_screen().map(|screen| &screen.reactions);
        answer.record(now, role, turn_random, reactions)
    }

    /// Tells debug mode, if it is on, that the app's target is nowhere on the page. Returns true if it
    /// did.
    pub(super) fn explain_missing_target(&self, target: Option<&Target>) -> bool {
        let (Some(target), Some(screen)) = (target, self.watched_screen()) else {
            return false;
        };
        let is_missing = self.settings.is_explaining() && !screen.has(target);
        if is_missing {
            self.settings.explain("no_target", target);
        }
        is_missing
    }

    fn is_settled(&self, answer: &Answer, now: f64) -> bool {
        if !self.flushes.is_empty() {
            return answer.quiet_ms >= FLUSH_SETTLE_MS;
        }
        let turn = self.turns.get(answer.request.turn);
        answer.quiet_ms >= SETTLE_MS
            && !turn.is_some_and(|turn| turn.is_role_undecided(answer.id, now))
            && !self.is_awaiting_search(answer)
    }
}

/// Returns true if a provisional record is due, and then sets `sent_at` to `now`.
pub(super) fn is_time_for_provisional(sent_at: &mut Option<f64>, now: f64) -> bool {
    let is_time = sent_at.is_none_or(|at| now - at >= PROVISIONAL_INTERVAL_MS);
    if is_time {
        *sent_at = Some(now);
    }
    is_time
}
