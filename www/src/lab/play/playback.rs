//! One stream played into one pane.

use std::cell::Cell;

use firstink_web::Turn;
use wasm_bindgen::JsValue;

use super::reveal::{Revealer, TextChannel};
use super::transport_form::TRANSPORT_FORM;
use super::turn_view::{Snapshot, TurnView};
use crate::lab::setup::{Pane, Texts};
use crate::lab::strategies;
use crate::lab::stream::{Finish, Script};
use crate::page;

thread_local!(static NEXT_NUMBER: Cell<u32> = const { Cell::new(0) });

pub struct Playback {
    /// The id of its element.
    pub id: String,
    pub pane: Pane,
    /// Which of the player's streams it shows.
    pub stream: usize,
    /// The time of its click on the player's clock.
    from_ms: f64,
    pub view: TurnView,
    reasoning: Revealer,
    answer: Revealer,
    /// The kit's turn, for as long as the kit measures this playback.
    turn: Option<Turn>,
    /// How many chunks the kit has had. The end counts as one.
    fed: usize,
}

impl Playback {
    pub fn new(pane: &Pane, texts: &Texts, stream: usize, from_ms: f64) -> Result<Self, JsValue> {
        let number = NEXT_NUMBER.get();
        NEXT_NUMBER.set(number + 1);
        let id = format!("take-{number}");
        let view = TurnView::new(&strategies::markup(pane, texts))?;
        view.root.set_id(&id);
        if let Some(button) = view.root.query_selector("button")? {
            button.set_attribute("form", TRANSPORT_FORM)?;
        }
        let reveal = pane.effective_reveal();
        let reasoning = Revealer::new(TextChannel::Reasoning, reveal, pane.smooth_ms);
        let answer = Revealer::new(TextChannel::Answer, reveal, pane.smooth_ms);
        Ok(Self {
            id,
            pane: pane.clone(),
            stream,
            from_ms,
            view,
            reasoning,
            answer,
            turn: None,
            fed: 0,
        })
    }

    pub fn measure(&mut self, turn: Turn) {
        self.turn = Some(turn);
    }

    /// Returns whether it was being measured.
    pub fn stop_measuring(&mut self) -> bool {
        let Some(turn) = self.turn.take() else {
            return false;
        };
        turn.discard();
        true
    }

    /// Gives the kit all that has arrived by now.
    pub fn feed(&mut self, script: &Script, clock_ms: f64) {
        let Some(turn) = &self.turn else {
            return;
        };
        let at_ms = clock_ms - self.from_ms;
        while self.fed < script.count_at(at_ms) {
            turn.chunk(script.event(self.fed).as_bytes());
            self.fed += 1;
        }
        if let Some(end) = script.end
            && end.at_ms <= at_ms
            && self.fed == script.chunks.len()
        {
            turn.chunk(end.event().as_bytes());
            turn.end();
            self.fed += 1;
        }
    }

    /// Shows what is due by then. Returns false if some text is left for a further step.
    pub fn show(&mut self, script: &Script, clock_ms: f64) -> Result<bool, JsValue> {
        let is_over = self.is_over(script, clock_ms);
        let mut at_ms = clock_ms - self.from_ms;
        if is_over {
            // At the very end, rounding must not hold the last character back.
            at_ms += 1.0;
        }
        self.view
            .root
            .toggle_attribute_with_force("hidden", at_ms < 0.0)?;
        let finish = match script.finish() {
            // The pane of a person who gave up stays as they last saw it.
            Some(Finish::GaveUp) => None,
            finish if is_over => finish,
            _ => None,
        };
        let reasoning = self.reasoning.text_at(script, at_ms);
        let answer = if self.pane.holds_answer() && finish.is_none() {
            ""
        } else {
            self.answer.text_at(script, at_ms)
        };
        self.view.show(&Snapshot {
            reasoning,
            answer,
            is_due: at_ms >= self.pane.delay_ms.into(),
            finish,
        })
    }

    /// Stops its animations at the point that they would have reached by then.
    pub fn hold_animations(&self, clock_ms: f64) {
        page::hold_animations(
            &self.view.root,
            clock_ms - self.from_ms - f64::from(self.pane.delay_ms),
        );
    }

    pub fn is_over(&mut self, script: &Script, clock_ms: f64) -> bool {
        script.end.is_some() && clock_ms >= self.last_ms(script)
    }

    /// When all that has come is shown.
    pub fn last_ms(&mut self, script: &Script) -> f64 {
        let answer_ms = self.answer.last_ms(script);
        let reasoning_ms = self.reasoning.last_ms(script);
        self.from_ms + answer_ms.max(reasoning_ms)
    }

    /// The next time that must not wait for a frame: that of a chunk, the end, or the placeholder.
    pub fn next_ms(&self, script: &Script, clock_ms: f64) -> Option<f64> {
        let at_ms = clock_ms - self.from_ms;
        let chunk_ms = script
            .chunks
            .get(script.count_at(at_ms))
            .map(|chunk| chunk.at_ms);
        let times = [
            chunk_ms,
            script.end.map(|end| end.at_ms),
            Some(self.pane.delay_ms.into()),
        ];
        times
            .into_iter()
            .flatten()
            .filter(|&ms| ms > at_ms)
            .reduce(f64::min)
            .map(|ms| self.from_ms + ms)
    }
}

impl Drop for Playback {
    fn drop(&mut self) {
        self.stop_measuring();
    }
}
