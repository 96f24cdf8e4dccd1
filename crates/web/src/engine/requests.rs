//! From a gesture to the end of a stream.

use firstink_core::{Ending, Field, Millis, Outcome, Timeline};
use wasm_bindgen::JsValue;

use super::Engine;
use crate::answer::{Answer, Standing};
use crate::facts;
use crate::platform::js::Js;
use crate::screen::Likeness;
use crate::turn::{LEAD_WINDOW_MS, SHORT_WINDOW_MS};

/// The most requests that are followed at once.
const MAX_ANSWERS: usize = 128;

/// The most routes that are remembered as a model's.
const MAX_ROUTES: usize = 64;

impl Engine {
    pub fn gesture(&mut self, at: f64, event: &JsValue) {
        let (kind, target) = (event.text("type"), event.field("target"));
        let is_click = kind == "click";
        // Placing the caret is part of typing ahead.
        if is_click && Likeness::Editable.is_around(&target) {
            return;
        }
        let is_idle_click = is_click && !Likeness::Control.is_around(&target);
        let is_echo = kind == "submit" || (is_click && !event.flag("detail"));
        if self.turns.gesture(
            at,
            if is_idle_click {
                SHORT_WINDOW_MS
            } else {
                LEAD_WINDOW_MS
            },
            is_echo,
        ) {
            let (composer, is_live) = (self.composer.clone(), at >= self.ready_at);
            if let Some(screen) = self.wake() {
                screen.gesture(at, &target, &composer, is_live);
            }
        }
    }

    pub fn begin(&mut self, id: u32, at: f64, exchange: &JsValue) {
        let is_beacon = self.outbox.url.is_truthy() && exchange.field("url") == self.outbox.url;
        let is_our_own = is_beacon || exchange.field("url").ask("endsWith", ".wasm").is_truthy();
        if is_our_own || self.listeners.is_empty() {
            return;
        }
        if self.answers.len() >= MAX_ANSWERS {
            self.make_room(at);
        }
        let mut answer = Answer::new(
            id,
            at,
            exchange,
            &self.settings,
            &mut self.turns,
            self.ready_at,
        );
        if answer.standing == Standing::Unknown && self.model_routes.contains(&route_key(exchange))
        {
            answer.standing = Standing::Known;
        }
        if !self.admit_to_socket(&answer) {
            return self.settings.explain("mid_answer", exchange);
        }
        if !answer.is_sampled() {
            answer.view.blind("sampled_out");
        }
        let needs_watching = answer.needs_watching(at);
        self.answers.push(answer);
        if needs_watching {
            self.watch_latest();
        }
    }

    pub fn head(&mut self, id: u32, at: f64) {
        if open(&mut self.answers, id).is_some_and(|answer| !answer.head(at, &mut self.turns)) {
            self.dismiss(id, "not_a_stream");
        }
    }

    /// Feeds one read to an answer's timeline. Returns whether more are wanted.
    pub fn read(&mut self, id: u32, at: f64, feed: &dyn Fn(&mut Timeline, Millis)) -> bool {
        self.pulse(at);
        let Some(answer) = open(&mut self.answers, id) else {
            return false;
        };
        let (was_model, since_start) = (answer.timeline.is_model(), answer.since_start(at));
        feed(&mut answer.timeline, since_start);
        answer.after_read(at);
        answer.last_read_at = at;
        // A client starts the next step when it reads the end marker, not when the stream closes.
        if answer.timeline.has_ended() {
            answer.expect_follow_up(at, Ending::Closed, &mut self.turns);
        }
        if answer.timeline.has_given_up() && !answer.counts(Ending::Closed) {
            self.dismiss(id, "not_a_model");
            return false;
        }
        if !was_model && answer.timeline.is_model() {
            let key = route_key(&answer.exchange);
            if self.model_routes.len() < MAX_ROUTES && !self.model_routes.contains(&key) {
                self.model_routes.push(key);
            }
            self.wake();
        }
        self.expect_paint(at);
        true
    }

    /// `by_hand` is the argument of `turn.end`.
    pub fn end(&mut self, id: u32, at: f64, ending: Ending, by_hand: &JsValue) {
        self.beat(crate::platform::now());
        let Some(answer) = open(&mut self.answers, id) else {
            return;
        };
        let outcome = Outcome::named(&by_hand.text("outcome"));
        let ending = match outcome {
            Some(Outcome::Error | Outcome::Truncated) => Ending::Failed,
            Some(Outcome::Aborted | Outcome::Abandoned) => Ending::Aborted,
            _ => ending,
        };
        if let Some(status) = by_hand.number("status") {
            answer.timeline.status(status as u16);
        }
        answer
            .facts
            .set_text(Field::Outcome, outcome.map_or("", Outcome::name));
        facts::add_labels(by_hand, "usage", &mut answer.facts);
        answer.timeline.usage(&answer.facts);
        answer.finish_stream(at, ending, &mut self.turns);
        if answer.counts(ending) {
            self.wake();
            self.expect_paint(at);
        } else {
            self.dismiss(
                id,
                if ending == Ending::Closed {
                    "not_a_model"
                } else {
                    "unknown_path"
                },
            );
        }
    }

    /// Forgets a request that makes no record.
    pub fn dismiss(&mut self, id: u32, reason: &str) {
        if let Some(index) = self.answers.iter().position(|answer| answer.id == id) {
            let answer = self.answers.remove(index);
            self.settings.explain(reason, &answer.exchange);
        }
    }

    /// The loader's queue was full, so the rest of every open stream is lost.
    pub fn overflow(&mut self, at: f64) {
        while let Some(index) = self.answers.iter().position(|answer| answer.end.is_none()) {
            self.give_up(index, at, "queue_full");
        }
    }

    pub fn is_reading(&mut self, id: u32) -> bool {
        open(&mut self.answers, id).is_some()
    }

    fn make_room(&mut self, at: f64) {
        if let Some(index) = self.answers.iter().position(|answer| answer.end.is_some()) {
            self.finish(index, at);
        } else {
            let index = self
                .answers
                .iter()
                .position(|answer| !answer.counts(Ending::Abandoned));
            self.give_up(index.unwrap_or(0), at, "too_many_answers");
        }
    }
}

fn open(answers: &mut [Answer], id: u32) -> Option<&mut Answer> {
    answers
        .iter_mut()
        .rev()
        .find(|answer| answer.id == id && answer.end.is_none())
}

fn route_key(exchange: &JsValue) -> String {
    let mut key = facts::route_of(&exchange.field("url"));
    key.push_str(&exchange.text("method"));
    key
}
