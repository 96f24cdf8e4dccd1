//! Opens a turn for each gesture, and assigns each request to the turn that caused it.

use std::rc::Rc;

use firstink_core::Field;
use wasm_bindgen::JsValue;

use super::Engine;
use crate::answer::Answer;
use crate::connection::{Connection, Transport};
use crate::request::Request;
use crate::screen::{GestureEvent, Question, View, intent_of};
use crate::turn::{Attempt, Gesture, GestureOrigin, Intent, LEAD_WINDOW_MS, RequestKind};

impl Engine {
    pub fn gesture(&mut self, at: f64, event: &GestureEvent) {
        let Some(intent) = intent_of(event) else {
            return;
        };
        let kind = event.kind();
        let origin = if kind == "submit" || (kind == "click" && event.click_count() == 0) {
            GestureOrigin::Derived
        } else {
            GestureOrigin::Direct
        };
        if let Some(screen) = self.screen()
            && intent != Intent::Send
            && origin == GestureOrigin::Direct
        {
            screen.departures.click(at);
        }
        self.update_turns();
        let gesture = Gesture {
            at,
            intent,
            has_question: false,
        };
        let Some(turn) = self.turns.open(gesture, origin) else {
            return;
        };
        if !turn.is_sampled {
            return;
        }
        self.unexplained_turn = Some(turn.id);
        // If the gesture waited in the loader's queue, the app has already handled it and emptied the
        // text box, so the question cannot be read.
        if at < self.ready_at {
            self.start_watching();
            return;
        }
        let question = Rc::new(Question::new(
            at,
            event.target(),
            self.last_typed_in.as_ref(),
        ));
        turn.gesture = Some(Gesture {
            has_question: question.has_text(),
            ..gesture
        });
        turn.question = Some(question.clone());
        self.start_watching();
        if let Some(screen) = self.screen() {
            screen.gesture(&question);
        }
    }

    /// Treats a click on a button of unknown purpose as Send if the page has taken the text as a
    /// message.
    pub(super) fn recognise_sends(&mut self, now: f64) {
        for turn in self.turns.all() {
            if let (Some(gesture), Some(question)) = (&mut turn.gesture, &turn.question)
                && gesture.intent < Intent::Send
                && now - gesture.at < LEAD_WINDOW_MS
                && question.was_sent()
            {
                gesture.intent = Intent::Send;
            }
        }
    }

    /// Tells the turns how far their answers have come.
    pub(super) fn update_turns(&mut self) {
        for answer in &self.answers {
            if let Some(turn) = self.turns.get_mut(answer.request.turn) {
                turn.update(answer.id, answer.progress());
            }
        }
    }

    /// Assigns a request, or a message on a socket, to its turn. Returns `None` if the turn is not
    /// sampled.
    pub(super) fn assign_request(
        &mut self,
        at: f64,
        connection: &mut Connection,
    ) -> Option<Request> {
        self.update_turns();
        self.recognise_sends(at);
        let mut request = Request::new(at, &connection.exchange, &self.settings, self.ready_at);
        let name = request.labels.text(Field::TurnId);
        let turn = self.turns.assign_request(at, &connection.route, name);
        let kind = match connection.transport {
            Transport::Post | Transport::Socket => RequestKind::Sending,
            Transport::Get | Transport::ByHand => RequestKind::Other,
        };
        // Debug mode hears of a turn that is not sampled only at the request that asks the question.
        let is_worth_explaining = if turn.gesture.is_some() {
            turn.is_send() && !turn.has_requests()
        } else {
            connection.is_expected()
        };
        turn.note_request(at, kind);
        request.turn = turn.id;
        request.asked_at = turn.asked_at().unwrap_or(at);
        let is_sampled = turn.is_sampled;
        if connection.transport != Transport::Socket {
            connection.turn = Some(request.turn);
        }
        if connection.transport == Transport::ByHand {
            self.rule_out_search(request.turn, at);
        } else {
            self.search_after(&request, connection);
        }
        if is_worth_explaining && !is_sampled {
            self.settings.explain("sampled_out", &JsValue::UNDEFINED);
        }
        is_sampled.then_some(request)
    }

    /// Creates the answer to a request, before any of it has arrived.
    pub(super) fn new_answer(&self, id: u32, connection: &Connection, request: Request) -> Answer {
        let turn = self.turns.get(request.turn);
        let mut timeline = self.settings.new_timeline();
        let mut question = turn.and_then(|turn| turn.question.clone());
        if connection.transport == Transport::ByHand {
            timeline.accept_plain_text("");
            question = None;
        }
        if turn.is_some_and(|turn| turn.is_asking()) {
            timeline.open_envelopes();
        }
        let own_target = connection.exchange.target().filter(|it| it.is_truthy());
        let target = own_target.or_else(|| self.settings.target());
        let view = View::new(target, question, request.asked_at, self.ready_at);
        Answer::new(id, connection, request, timeline, view)
    }

    /// Makes an answer one of its turn's requests.
    pub(super) fn add_to_turn(&mut self, index: usize) {
        let answer = &self.answers[index];
        if let Some(turn) = self.turns.get_mut(answer.request.turn) {
            turn.add(Attempt {
                id: answer.id,
                start_at: answer.request.start_at,
                route: answer.route.clone(),
                name: answer.request.labels.text(Field::TurnId).map(str::to_owned),
                is_post: answer.transport != Transport::Get,
                is_by_hand: answer.transport == Transport::ByHand,
                is_recorded: false,
                progress: answer.progress(),
            });
        }
    }

    /// Tells debug mode about a question that led to neither a model request nor a search.
    pub(super) fn explain_silent_turn(&mut self, now: f64) {
        let Some(turn) = self.unexplained_turn.and_then(|id| self.turns.get(id)) else {
            return;
        };
        if turn.is_open(now) && !turn.has_model_request() {
            return;
        }
        let reason = match turn.question {
            None => "late",
            Some(_) if turn.has_requests() => "no_question",
            Some(_) => "no_request",
        };
        if turn.is_send() && !turn.has_model_request() {
            self.settings.explain(reason, &JsValue::UNDEFINED);
        }
        self.unexplained_turn = None;
    }
}
