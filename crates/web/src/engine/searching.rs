//! Starts and stops the search for an answer on the screen, and delivers what the search finds.

use firstink_core::{Ending, Outcome};
use wasm_bindgen::JsValue;

use super::Engine;
use super::results::is_time_for_provisional;
use crate::answer::Answer;
use crate::browser::now as page_now;
use crate::channels::EndMarker;
use crate::connection::Connection;
use crate::request::Request;
use crate::search::Trigger;
use crate::turn::{Attempt, Intent, Progress, TextVisibility};
use crate::turn_search::{Context, Delivery, TurnSearch, Verdict};

/// After an evaluation, the search pauses for this long at least, and for this many times as long as
/// the evaluation took.
const MIN_COOLDOWN_MS: f64 = 100.0;
const COOLDOWN_FACTOR: f64 = 20.0;

/// Debug mode is told why a turn has no record once nothing has happened for this long.
const EXPLAIN_AFTER_MS: f64 = 3_000.0;

/// A measured request may only acknowledge the question. Its record waits this long for the search to
/// find the answer that follows.
const SEARCH_TIMEOUT_MS: f64 = 10_000.0;

impl Engine {
    /// Tells the search of a turn's request or message. The turn's first one starts the search.
    pub(super) fn search_after(&mut self, request: &Request, connection: &Connection) {
        if let Some(search) = &self.search
            && search.turn() != request.turn
        {
            self.yield_search_to(request);
        }
        if self.search.is_none() {
            self.start_search(request);
        }
        if let Some(search) = &mut self.search
            && search.turn() == request.turn
        {
            search.note_outbound(connection);
        }
    }

    /// Rules out a search for a turn whose answer the app reports itself, which would make a second
    /// record.
    pub(super) fn rule_out_search(&mut self, turn: u32, at: f64) {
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

    /// Ends or evaluates the search, if either is due. This runs at each beat of the timer.
    pub(super) fn poll_search(&mut self, now: f64) {
        let is_surely_the_answer = |answer: &Answer| {
            let progress = answer.progress();
            answer.has_dialect_text
                && progress.visibility == TextVisibility::Seen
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
            self.evaluate_search(now, Trigger::Flush);
        } else if search.is_due(now) {
            self.evaluate_search(now, Trigger::Timer);
        }
    }

    /// Ends a turn's search, because this answer in a known dialect is what the turn was waiting for.
    pub(super) fn end_search_for(&mut self, index: usize, now: f64) {
        let answer = &self.answers[index];
        if let Some(search) = &self.search
            && search.turn() == answer.request.turn
        {
            let channel =
                search.channel(&answer.route, &answer.request.exchange, EndMarker::Present);
            self.channels.learn(channel);
            self.drop_search(now);
        }
    }

    /// Gives an answer the id under which the search has already sent its turn as abandoned, if it has.
    /// The answer's record then replaces that one.
    pub(super) fn inherit_id(&mut self, index: usize) {
        let answer = &mut self.answers[index];
        if let Some(search) = &mut self.search
            && search.turn() == answer.request.turn
            && answer.is_confirmed()
            && let Some(id_owner) = search.take_unanswered_id()
        {
            answer.request.id_owner = id_owner;
        }
    }

    /// True if an ended answer's body was in no known format, and the search may still find its text.
    pub(super) fn is_awaiting_search(&self, answer: &Answer) -> bool {
        let is_acknowledged = matches!(answer.end, Some((_, Ending::Closed)));
        let Some(search) = &self.search else {
            return false;
        };
        if search.turn() != answer.request.turn {
            return false;
        }
        let is_likely = search.passages.has_streamed() || is_acknowledged;
        let has_time = answer.quiet_ms < SEARCH_TIMEOUT_MS || search.is_under_way;
        answer.is_opaque() && is_likely && has_time
    }

    /// Evaluates the search, and delivers its record if it has a new one.
    pub(super) fn evaluate_search(&mut self, now: f64, trigger: Trigger) {
        let Some((verdict, has_expired)) = self.verdict(now, trigger) else {
            return;
        };
        let Some(search) = &mut self.search else {
            return;
        };
        search.evaluated_at = now;
        search.cooldown_until = now + MIN_COOLDOWN_MS.max(COOLDOWN_FACTOR * (page_now() - now));
        search.is_under_way = matches!(verdict, Verdict::UnderWay);
        match verdict {
            Verdict::UnderWay => return,
            Verdict::Nothing(reason) => {
                let is_final = has_expired || trigger != Trigger::Timer;
                if is_final || search.is_idle_for(EXPLAIN_AFTER_MS, now) {
                    self.explain_search(reason);
                }
            }
            Verdict::Ended {
                answer,
                text_until,
                channel,
            } => {
                let is_new = search
                    .delivery
                    .is_none_or(|delivery| text_until > delivery.text_until);
                if is_new {
                    if let Some(channel) = channel {
                        self.channels.learn(channel);
                    }
                    self.deliver_search_record(*answer, text_until, now, trigger);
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
            (old.is_send() || search.passages.has_streamed()) && search.delivery.is_none();
        let is_control = new.gesture.is_some_and(|it| it.intent == Intent::Control);
        let may_ask = new.is_asking() || (is_control && !self.channels.is_empty());
        if new.id > old.id && (new.is_send() || (may_ask && !is_waiting)) {
            self.evaluate_search(request.start_at, Trigger::NextQuestion);
            self.drop_search(request.start_at);
        }
    }

    /// Returns the search's verdict, and whether the search has timed out.
    fn verdict(&self, now: f64, trigger: Trigger) -> Option<(Verdict, bool)> {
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
        let trigger = if has_left {
            Trigger::NextQuestion
        } else {
            trigger
        };
        Some((search.evaluate(now, trigger, &context), has_expired))
    }

    fn deliver_search_record(
        &mut self,
        answer: Answer,
        text_until: Option<f64>,
        now: f64,
        trigger: Trigger,
    ) {
        let turn_id = answer.request.turn;
        let is_superseded = |other: &Answer| other.request.turn == turn_id && other.is_opaque();
        while let Some(index) = self.answers.iter().position(is_superseded) {
            self.dismiss(index, now, "not_a_model");
        }
        self.update_turns();
        let (Some(search), Some(turn)) = (&mut self.search, self.turns.get_mut(turn_id)) else {
            return;
        };
        search.request.id_owner = answer.request.id_owner.clone();
        turn.update(answer.id, answer.progress());
        let record = self.record(&answer, now);
        let (Some(search), Some(turn)) = (&mut self.search, self.turns.get_mut(turn_id)) else {
            return;
        };
        let is_provisional =
            trigger == Trigger::Leaving && record.outcome() == Some(Outcome::Abandoned);
        if is_provisional && !self.listeners.is_empty() {
            // The page may live on, and then the person is still waiting.
            turn.update(answer.id, Progress::default());
            if is_time_for_provisional(&mut search.provisional_at, now) {
                self.outbox.deliver_provisional(&self.settings, &record);
            }
        } else {
            turn.mark_recorded(answer.id);
            search.delivery = Some(Delivery {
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
        let needs_explanation = turn.is_some_and(|it| it.is_asking() && !it.has_model_request());
        if !needs_explanation {
            return;
        }
        let previous_reason = search.explained.replace(reason);
        if previous_reason == Some(reason) {
            return;
        }
        let target = search.passages.target.clone();
        if !self.explain_missing_target(target.as_ref()) {
            self.settings.explain(reason, &JsValue::UNDEFINED);
        }
    }
}
