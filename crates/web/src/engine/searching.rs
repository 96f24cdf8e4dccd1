//! When the search for an answer on the screen starts and stops, and what becomes of its verdict.

use firstink_core::{Ending, Outcome};
use wasm_bindgen::JsValue;

use super::Engine;
use crate::answer::Answer;
use crate::browser::now as page_now;
use crate::connection::Connection;
use crate::request::Request;
use crate::search::Deadline;
use crate::turn::{Attempt, Intent, Progress, Sight};
use crate::turn_search::{Context, Report, TurnSearch, Verdict};

/// A search is judged at most this often, and rests for this many times as long as judging took.
const JUDGE_EVERY_MS: f64 = 100.0;
const REST_FACTOR: f64 = 20.0;

/// Debug mode is told why a turn has no record once nothing has happened for this long.
const EXPLAIN_AFTER_MS: f64 = 3_000.0;

/// An acknowledgement that the app has asked to measure waits this long for the answer that follows it.
const AWAIT_SEARCH_MS: f64 = 10_000.0;

impl Engine {
    /// A turn has made a request or sent a message. Its first one starts the search.
    pub(super) fn search_after(&mut self, request: &Request, connection: &Connection) {
        if self
            .search
            .as_ref()
            .is_some_and(|it| it.turn() != request.turn)
        {
            self.yield_search_to(request);
        }
        if self.search.is_none() {
            self.start_search(request);
        }
        if let Some(search) = self.search.as_mut().filter(|it| it.turn() == request.turn) {
            search.note_outbound(connection);
        }
    }

    /// An app that reports a turn's answer itself must not get a second record of it.
    pub(super) fn leave_to_the_app(&mut self, turn: u32, at: f64) {
        if self.search.as_ref().is_some_and(|it| it.turn() == turn) {
            self.drop_search(at);
        }
        if let Some(turn) = self.turns.get_mut(turn) {
            turn.was_searched = true;
        }
    }

    pub(super) fn is_searching_in(&self, connection: &Connection) -> bool {
        let is_listening = self.search.as_ref().is_some_and(TurnSearch::is_listening);
        is_listening && connection.is_searchable && !connection.is_ignored
    }

    /// Runs at each beat of the timer.
    pub(super) fn tend_search(&mut self, now: f64) {
        let is_surely_the_answer = |answer: &Answer| {
            let progress = answer.progress();
            answer.has_dialect_text
                && progress.sight == Sight::Seen
                && !progress.is_aside()
                && !progress.is_like_a_heading()
        };
        let Some(search) = &self.search else { return };
        let is_of_turn = |answer: &Answer| answer.request.turn == search.turn();
        if let Some(index) = self
            .answers
            .iter()
            .position(|it| is_of_turn(it) && is_surely_the_answer(it))
        {
            self.end_search_for(index, now);
        } else if !self.flushes.is_empty() {
            self.judge_search(now, Deadline::Flush);
        } else if search.is_due(now) {
            self.judge_search(now, Deadline::None);
        }
    }

    /// An answer in a known dialect is what its turn was waiting for, so the search is over.
    pub(super) fn end_search_for(&mut self, index: usize, now: f64) {
        let answer = &self.answers[index];
        if let Some(search) = self
            .search
            .as_ref()
            .filter(|it| it.turn() == answer.request.turn)
        {
            let channel = search.channel(&answer.route, &answer.request.exchange, true);
            self.channels.learn(channel);
            self.drop_search(now);
        }
    }

    /// The turn's answer may have been sent as abandoned before it was known to be this one.
    pub(super) fn inherit_id(&mut self, index: usize) {
        let answer = &mut self.answers[index];
        if let Some(search) = &mut self.search
            && search.turn() == answer.request.turn
            && answer.counts(Ending::Abandoned)
            && let Some(id_owner) = search.take_unanswered_id()
        {
            answer.request.id_owner = id_owner;
        }
    }

    /// Whether the search may yet make more of an ended answer than its bytes did.
    pub(super) fn is_awaiting_search(&self, answer: &Answer) -> bool {
        let is_acknowledged = matches!(answer.end, Some((_, Ending::Closed)));
        let search = self
            .search
            .as_ref()
            .filter(|it| it.turn() == answer.request.turn);
        search.is_some_and(|search| {
            let is_likely = search.passages.has_streamed() || is_acknowledged;
            let has_time = answer.quiet_ms < AWAIT_SEARCH_MS || search.is_under_way;
            answer.is_opaque() && is_likely && has_time
        })
    }

    /// Delivers the search's record if it has a new one.
    pub(super) fn judge_search(&mut self, now: f64, deadline: Deadline) {
        let Some((verdict, has_expired)) = self.verdict(now, deadline) else {
            return;
        };
        let Some(search) = &mut self.search else {
            return;
        };
        search.judged_at = now;
        search.rests_until = now + JUDGE_EVERY_MS.max(REST_FACTOR * (page_now() - now));
        search.is_under_way = matches!(verdict, Verdict::UnderWay);
        match verdict {
            Verdict::UnderWay => return,
            Verdict::Nothing(reason) => {
                let is_last_word = has_expired || deadline != Deadline::None;
                if is_last_word || search.is_idle_for(EXPLAIN_AFTER_MS, now) {
                    self.explain_search(reason);
                }
            }
            Verdict::Ended {
                answer,
                text_until,
                channel,
            } => {
                if search
                    .report
                    .is_none_or(|report| text_until > report.text_until)
                {
                    channel.into_iter().for_each(|it| self.channels.learn(it));
                    self.report_search(*answer, text_until, now, deadline);
                    return;
                }
            }
        }
        if has_expired {
            self.drop_search(now);
        }
    }

    pub(super) fn drop_search(&mut self, now: f64) {
        if let Some(search) = self.search.take()
            && let Some(turn) = self.turns.get_mut(search.turn())
        {
            turn.remove(search.id, now);
        }
    }

    fn start_search(&mut self, request: &Request) {
        let Some(turn) = self.turns.get_mut(request.turn) else {
            return;
        };
        let (Some(gesture), Some(question)) = (turn.gesture, turn.question.clone()) else {
            return;
        };
        // A button such as "Try again" sends no text, but its answer comes the way that others have.
        let may_ask_again = !self.channels.is_empty() && gesture.intent != Intent::Idle;
        let may_ask = gesture.intent != Intent::Stop && (gesture.has_question || may_ask_again);
        if !may_ask || turn.was_searched {
            return;
        }
        let search = TurnSearch::new(request.clone(), question, self.settings.target());
        turn.was_searched = true;
        turn.add(Attempt {
            id: search.id,
            start_at: request.start_at,
            route: String::new(),
            name: None,
            is_post: false,
            is_by_hand: false,
            is_recorded: false,
            progress: Progress::default(),
        });
        self.search = Some(search);
        self.unexplained_turn = None;
        self.watch_from(request.start_at);
    }

    /// Ends the search if another turn's request may well be the next question.
    fn yield_search_to(&mut self, request: &Request) {
        let Some(search) = &self.search else { return };
        let (Some(old), Some(new)) = (self.turns.get(search.turn()), self.turns.get(request.turn))
        else {
            return;
        };
        let is_waiting =
            (old.is_send() || search.passages.has_streamed()) && search.report.is_none();
        let is_control = new.gesture.is_some_and(|it| it.intent == Intent::Control);
        let may_ask = new.is_asking() || (is_control && !self.channels.is_empty());
        if new.id > old.id && (new.is_send() || (may_ask && !is_waiting)) {
            self.judge_search(request.start_at, Deadline::NextQuestion);
            self.drop_search(request.start_at);
        }
    }

    /// The verdict, and whether the search has run out of time.
    fn verdict(&self, now: f64, deadline: Deadline) -> Option<(Verdict, bool)> {
        let search = self.search.as_ref()?;
        let (Some(turn), Some(screen)) = (self.turns.get(search.turn()), self.watched_screen())
        else {
            return Some((Verdict::Nothing("no_new_text"), true));
        };
        let context = Context {
            turn,
            turns: &self.turns,
            channels: &self.channels,
            settings: &self.settings,
            screen,
        };
        let has_expired = search.has_expired(now, &context);
        // A person who went to another conversation and never came back has given up.
        let has_left = has_expired && search.question.left_at.get().is_some();
        let deadline = if has_left {
            Deadline::NextQuestion
        } else {
            deadline
        };
        Some((search.judge(now, deadline, &context), has_expired))
    }

    fn report_search(
        &mut self,
        answer: Answer,
        text_until: Option<f64>,
        now: f64,
        deadline: Deadline,
    ) {
        let turn_id = answer.request.turn;
        let is_superseded = |other: &Answer| other.request.turn == turn_id && other.is_opaque();
        while let Some(index) = self.answers.iter().position(is_superseded) {
            self.dismiss(index, now, "not_a_model");
        }
        self.update_turns();
        let Some((search, turn)) = self.search.as_mut().zip(self.turns.get_mut(turn_id)) else {
            return;
        };
        search.request.id_owner = answer.request.id_owner.clone();
        turn.update(answer.id, answer.progress());
        let record = self.record(&answer, now);
        let Some((search, turn)) = self.search.as_mut().zip(self.turns.get_mut(turn_id)) else {
            return;
        };
        let is_stand_in =
            deadline == Deadline::Leaving && record.outcome() == Some(Outcome::Abandoned);
        if is_stand_in && !self.listeners.is_empty() {
            // The page may live on, and then the person is still waiting.
            turn.update(answer.id, Progress::default());
            if super::results::is_time_for_stand_in(&mut search.stand_in_at, now) {
                self.outbox.deliver_stand_in(&self.settings, &record);
            }
        } else {
            turn.mark_recorded(answer.id);
            search.report = Some(Report {
                at: now,
                text_until,
            });
            self.outbox
                .deliver(&self.settings, &record, answer.request.start_at);
        }
    }

    fn explain_search(&mut self, reason: &'static str) {
        let Some(search) = &mut self.search else {
            return;
        };
        let turn = self.turns.get(search.turn());
        let is_owed = turn.is_some_and(|it| it.is_asking() && !it.has_model_request());
        if is_owed && search.explained.replace(reason) != Some(reason) {
            let target = search.passages.target.clone();
            if !self.explain_missing_target(target.as_ref()) {
                self.settings.explain(reason, &JsValue::UNDEFINED);
            }
        }
    }
}
