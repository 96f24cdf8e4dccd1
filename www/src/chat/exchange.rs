//! A prompt and its answer.

use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use crate::timers::now;

pub const STOPPED: &str = "Stopped.";

/// Its signals belong to no component, so they can still be read while the page is being left.
#[derive(Clone)]
pub struct Exchange {
    pub number: usize,
    pub prompt: String,
    /// `None` for the simulation.
    pub model: Option<String>,
    pub reasoning: ArcRwSignal<String>,
    pub answer: ArcRwSignal<String>,
    pub is_open: ArcRwSignal<bool>,
    /// When it was sent, or when its latest text came.
    pub heard_at: ArcRwSignal<f64>,
    /// Why the answer did not complete.
    pub problem: ArcRwSignal<Option<String>>,
}

/// An exchange as the tab keeps it.
#[derive(Default, Serialize, Deserialize)]
pub struct Transcript {
    number: usize,
    prompt: String,
    model: Option<String>,
    reasoning: String,
    answer: String,
    problem: Option<String>,
}

impl Exchange {
    pub fn begin(number: usize, prompt: String, model: Option<String>) -> Self {
        let exchange = Self::from(Transcript {
            number,
            prompt,
            model,
            ..Transcript::default()
        });
        exchange.is_open.set(true);
        exchange
    }

    /// Leaving the page stops an answer that is under way.
    pub fn transcript(&self) -> Transcript {
        let stopped = self.is_open.get_untracked().then(|| STOPPED.into());
        Transcript {
            number: self.number,
            prompt: self.prompt.clone(),
            model: self.model.clone(),
            reasoning: self.reasoning.get_untracked(),
            answer: self.answer.get_untracked(),
            problem: self.problem.get_untracked().or(stopped),
        }
    }
}

impl From<Transcript> for Exchange {
    fn from(transcript: Transcript) -> Self {
        Self {
            number: transcript.number,
            prompt: transcript.prompt,
            model: transcript.model,
            reasoning: ArcRwSignal::new(transcript.reasoning),
            answer: ArcRwSignal::new(transcript.answer),
            is_open: ArcRwSignal::new(false),
            heard_at: ArcRwSignal::new(now()),
            problem: ArcRwSignal::new(transcript.problem),
        }
    }
}
