//! Writes down one experiment's calls to one model.

use std::rc::Rc;

use fastrand::Rng;
use firstink_core::Field;

use super::{Batch, Settings};
use crate::call::{Call, Target, Work};
use crate::conversation::{JSON_QUESTION, Prompt, SHORT_QUESTION, TINY_QUESTION};
use crate::tweak::Tweaks;

pub struct Script<'a> {
    pub settings: &'a Settings,
    pub tweaks: &'a Tweaks,
    pub target: Rc<Target>,
    pub experiment: String,
    pub dice: Rng,
    pub batches: Vec<Batch>,
}

impl Script<'_> {
    /// A coding session that no cache has seen.
    pub fn session(&self, size: u32) -> Prompt {
        Prompt::fresh(
            self.settings.seed,
            Some(size),
            self.question(SHORT_QUESTION),
        )
    }

    /// A question alone, which no cache has seen either.
    pub fn lone(&self, question: &str) -> Prompt {
        Prompt::fresh(self.settings.seed, None, self.question(question))
    }

    pub fn ask(&self, phase: &str, prompt: Prompt) -> Call {
        let size = prompt.size;
        let call = self
            .target
            .call(&self.experiment, Work::Ask(prompt))
            .label(Field::Phase, phase);
        if let Some(size) = size {
            call.count(Field::TargetTokens, size)
        } else {
            call
        }
    }

    pub fn in_turn(&mut self, calls: impl IntoIterator<Item = Call>) {
        self.batches.extend(calls.into_iter().map(Batch::of_one));
    }

    pub fn at_once(&mut self, width: u32, calls: impl IntoIterator<Item = Call>) {
        let calls = calls
            .into_iter()
            .map(|call| call.count(Field::Concurrency, width))
            .collect();
        self.batches.push(Batch {
            width: width as usize,
            calls,
        });
    }

    pub fn warm_ups(&self) -> Vec<Call> {
        (0..self.settings.warm_up)
            .map(|_| self.ask("warmup", self.lone(TINY_QUESTION)))
            .collect()
    }

    /// OpenAI refuses to answer in JSON unless the prompt has that word.
    fn question<'a>(&'a self, usual: &'a str) -> &'a str {
        let is_ab = self.experiment == "ab";
        let wants_json = self.tweaks.common.asks_for_json()
            || (is_ab && self.tweaks.all().any(|it| it.asks_for_json()));
        self.settings
            .prompt
            .as_deref()
            .unwrap_or(if wants_json { JSON_QUESTION } else { usual })
    }
}
