//! Notices when a person leaves a conversation that is waiting for its answer: soon after a click, the
//! page's address changes or their question goes out of sight.

use std::rc::Rc;

use super::page;
use super::question::Question;
use crate::browser::address;

/// A page changes within this long of the click that asks for it.
const REACTION_MS: f64 = 1_000.0;

/// How many questions are remembered.
const MAX_QUESTIONS: usize = 16;

/// The page as it was at a click.
struct Click {
    at: f64,
    address: String,
    in_sight: Vec<Rc<Question>>,
}

#[derive(Default)]
pub struct Departures {
    questions: Vec<Rc<Question>>,
    click: Option<Click>,
}

impl Departures {
    pub fn add(&mut self, question: Rc<Question>) {
        // A question that nothing else refers to belongs to a turn that has been forgotten.
        self.questions.retain(|old| Rc::strong_count(old) > 1);
        if self.questions.len() >= MAX_QUESTIONS {
            self.questions.remove(0);
        }
        self.questions.push(question);
    }

    /// Notes the state of the page just before the app handles a click that asks no question.
    pub fn click(&mut self, at: f64) {
        let in_sight = self.questions.iter().filter(|it| is_in_sight(it));
        self.click = Some(Click {
            at,
            address: address(),
            in_sight: in_sight.cloned().collect(),
        });
    }

    /// Checks whether the latest click has led away from a question. This runs in each frame that shows
    /// a change.
    pub fn look(&mut self, now: f64) {
        let Some(click) = self.click.take().filter(|it| now - it.at < REACTION_MS) else {
            return;
        };
        if click.address != address() {
            self.leave_all(click.at);
            return;
        }
        for question in click.in_sight.iter().filter(|it| !is_in_sight(it)) {
            question.note_move(click.at);
        }
        self.click = Some(click);
    }

    pub fn leave_all(&self, at: f64) {
        for question in self.questions.iter().filter(|it| it.asked_at < at) {
            question.note_move(at);
        }
    }
}

fn is_in_sight(question: &Question) -> bool {
    let echo = question.echo.borrow();
    echo.as_ref()
        .is_some_and(|node| node.is_connected() && page::area_of(node, 0).is_some())
}
