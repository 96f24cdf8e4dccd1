//! Writes down one experiment's calls to one model.

use std::rc::Rc;

use fastrand::Rng;
use firstink_core::Field;

use super::settings::Settings;
use crate::call::{Batch, Call, Work};
use crate::conversation::{JSON_QUESTION, Prompt, SHORT_QUESTION, TINY_QUESTION};
use crate::patch::{Patch, Patches};
use crate::target::Target;

pub struct Script<'a> {
    pub settings: &'a Settings,
    pub patches: &'a Patches,
    pub target: Rc<Target>,
    pub experiment: &'a str,
    pub rng: Rng,
    pub batches: Vec<Batch>,
}

impl Script<'_> {
    /// Makes a coding session that no cache has seen.
    pub fn new_session(&self, size: u32) -> Prompt {
        let question = self.choose_question(SHORT_QUESTION);
        Prompt::fresh(self.settings.seed, Some(size), question)
    }

    /// Makes a prompt that is only a question, and that no cache has seen.
    pub fn new_question(&self, question: &str) -> Prompt {
        Prompt::fresh(self.settings.seed, None, self.choose_question(question))
    }

    pub fn call(&self, phase: &str, work: Work) -> Call {
        Call::new(&self.target, self.experiment, work).with_label(Field::Phase, phase)
    }

    pub fn ask(&self, phase: &str, prompt: Prompt) -> Call {
        let size = prompt.size;
        let call = self.call(phase, Work::Ask(prompt));
        match size {
            Some(size) => call.with_count(Field::TargetTokens, size),
            None => call,
        }
    }

    pub fn warm_up_calls(&self) -> Vec<Call> {
        (0..self.settings.warm_up)
            .map(|_| self.ask("warmup", self.new_question(TINY_QUESTION)))
            .collect()
    }

    /// Adds a call that starts when all earlier ones have ended.
    pub fn add(&mut self, call: Call) {
        self.batches.push(Batch::single(call));
    }

    pub fn add_sequential(&mut self, calls: Vec<Call>) {
        self.batches.extend(calls.into_iter().map(Batch::single));
    }

    pub fn add_concurrent(&mut self, concurrency: u32, calls: Vec<Call>) {
        let calls = calls
            .into_iter()
            .map(|call| call.with_count(Field::Concurrency, concurrency))
            .collect();
        self.batches.push(Batch {
            concurrency: concurrency as usize,
            calls,
        });
    }

    fn choose_question<'a>(&'a self, default: &'a str) -> &'a str {
        if let Some(prompt) = &self.settings.prompt {
            return prompt;
        }
        let wants_json = if self.experiment == "ab" {
            self.patches.all().any(Patch::asks_for_json)
        } else {
            self.patches.common.asks_for_json()
        };
        // OpenAI refuses to answer in JSON unless the prompt has that word.
        if wants_json { JSON_QUESTION } else { default }
    }
}
