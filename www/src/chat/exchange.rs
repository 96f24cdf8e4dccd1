//! A prompt and its answer.

use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use crate::timers::now;

pub const STOPPED: &str = "Stopped.";

/// The signals of an exchange belong to no component, so they can still be read while the page is being left.
#[derive(Clone)]
pub struct Exchange {
    pub number: usize,
    pub prompt: String,
    /// The real model's name, or `None` for the simulation.
    pub model: Option<String>,
    pub reasoning: ArcRwSignal<String>,
    pub answer: ArcRwSignal<String>,
    pub is_open: ArcRwSignal<bool>,
    /// When the prompt was sent, or when the latest text came.
    pub last_activity_ms: ArcRwSignal<f64>,
    /// Why the answer did not complete.
    pub problem: ArcRwSignal<Option<String>>,
}

/// An exchange as the tab keeps it.
#[derive(Default, Serialize, Deserialize)]
pub struct SavedExchange {
    number: usize,
    prompt: String,
    model: Option<String>,
    reasoning: String,
    answer: String,
    problem: Option<String>,
}

impl Exchange {
    pub fn begin(number: usize, prompt: String, model: Option<String>) -> Self {
        let exchange = Self::from(SavedExchange {
            number,
            prompt,
            model,
            ..SavedExchange::default()
        });
        exchange.is_open.set(true);
        exchange
    }

    /// An answer that is under way is saved as stopped, because leaving the page stops it.
    pub fn to_saved(&self) -> SavedExchange {
        let mut problem = self.problem.get_untracked();
        if problem.is_none() && self.is_open.get_untracked() {
            problem = Some(STOPPED.into());
        }
        SavedExchange {
            number: self.number,
            prompt: self.prompt.clone(),
            model: self.model.clone(),
            reasoning: self.reasoning.get_untracked(),
            answer: self.answer.get_untracked(),
            problem,
        }
    }
}

impl From<SavedExchange> for Exchange {
    fn from(saved: SavedExchange) -> Self {
        Self {
            number: saved.number,
            prompt: saved.prompt,
            model: saved.model,
            reasoning: ArcRwSignal::new(saved.reasoning),
            answer: ArcRwSignal::new(saved.answer),
            is_open: ArcRwSignal::new(false),
            last_activity_ms: ArcRwSignal::new(now()),
            problem: ArcRwSignal::new(saved.problem),
        }
    }
}
