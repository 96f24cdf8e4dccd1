//! One stream played into one pane.

use std::cell::Cell;

use firstink_web::Turn;
use wasm_bindgen::JsValue;

use super::player::TRANSPORT_FORM;
use super::reveal::{ANSWER, REASONING, Revealer};
use super::turn_view::{Moment, TurnView};
use crate::lab::setup::{Pane, Texts};
use crate::lab::strategies;
use crate::lab::stream::{Finish, Script};
use crate::page;

thread_local!(static COUNT: Cell<u32> = const { Cell::new(0) });

pub struct Take {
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
    /// There while the kit measures it.
    turn: Option<Turn>,
    /// How many chunks the kit has had. The end counts as one.
    fed: usize,
}

impl Take {
    pub fn new(pane: &Pane, texts: &Texts, stream: usize, from_ms: f64) -> Result<Self, JsValue> {
        let id = format!("take-{}", COUNT.replace(COUNT.get() + 1));
        let view = TurnView::new(&strategies::markup(pane, texts))?;
        view.root.set_id(&id);
        if let Some(button) = view.root.query_selector("button")? {
            button.set_attribute("form", TRANSPORT_FORM)?;
        }
        let reveal = pane.effective_reveal();
        let [reasoning, answer] =
            [REASONING, ANSWER].map(|channel| Revealer::new(channel, reveal, pane.smooth_ms));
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
        self.turn.take().map(Turn::discard).is_some()
    }

    /// Gives the kit all that has arrived by now.
    pub fn feed(&mut self, script: &Script, clock_ms: f64) {
        let (Some(turn), at_ms) = (&self.turn, clock_ms - self.from_ms) else {
            return;
        };
        while self.fed < script.count_at(at_ms) {
            turn.chunk(script.event(self.fed).as_bytes());
            self.fed += 1;
        }
        if let Some(end) = script
            .end
            .filter(|end| end.at_ms <= at_ms && self.fed == script.chunks.len())
        {
            turn.chunk(end.event().as_bytes());
            turn.end();
            self.fed += 1;
        }
    }

    /// Returns whether it has caught up with that time.
    pub fn show(&mut self, script: &Script, clock_ms: f64) -> Result<bool, JsValue> {
        let is_over = self.is_over(script, clock_ms);
        // At the very end, rounding must not hold the last character back.
        let at_ms = clock_ms - self.from_ms + if is_over { 1.0 } else { 0.0 };
        self.view
            .root
            .toggle_attribute_with_force("hidden", at_ms < 0.0)?;
        let finish = script.finish().filter(|&it| is_over && it != Finish::Left);
        self.view.show(&Moment {
            reasoning: self.reasoning.text_at(script, at_ms),
            answer: if self.pane.holds_answer() && finish.is_none() {
                ""
            } else {
                self.answer.text_at(script, at_ms)
            },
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
        self.from_ms
            + self
                .answer
                .last_ms(script)
                .max(self.reasoning.last_ms(script))
    }

    /// The next time that must not wait for a frame.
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

impl Drop for Take {
    fn drop(&mut self) {
        self.stop_measuring();
    }
}
