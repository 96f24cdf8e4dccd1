//! Where the next answer comes from.

use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use crate::knob;
use crate::knob::Knob;
use crate::model;
use crate::tab::kept;

/// The parameters of the demo's simulated model.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Simulation {
    ttft_ms: u32,
    reasoning_tokens: u32,
    tokens_per_s: u32,
    stall_ms: u32,
    burst_tokens: u32,
}

impl Simulation {
    pub const KNOBS: &[Knob<Self>] = &[
        knob!(ttft_ms, "Time to first token", "ms", 0..=10_000, slider 10_000, step 50),
        knob!(reasoning_tokens, "Reasoning", "tokens", 0..=600, slider 600, step 1),
        knob!(tokens_per_s, "Pace", "tokens/s", 1..=200, slider 200, step 1),
        knob!(stall_ms, "Stall", "ms", 0..=10_000, slider 10_000, step 100),
        knob!(burst_tokens, "Bursts of", "tokens", 1..=50, slider 50, step 1),
    ];

    const USUAL: Self = Self {
        ttft_ms: 500,
        reasoning_tokens: 0,
        tokens_per_s: 60,
        stall_ms: 0,
        burst_tokens: 1,
    };
}

pub const PRESETS: [(Simulation, &str); 5] = [
    (
        Simulation {
            ttft_ms: 800,
            reasoning_tokens: 48,
            tokens_per_s: 40,
            stall_ms: 2_500,
            burst_tokens: 1,
        },
        "Thinks, then stalls",
    ),
    (
        Simulation {
            ttft_ms: 250,
            tokens_per_s: 90,
            ..Simulation::USUAL
        },
        "Fast",
    ),
    (
        Simulation {
            reasoning_tokens: 400,
            ..Simulation::USUAL
        },
        "Long thinking",
    ),
    (
        Simulation {
            burst_tokens: 20,
            ..Simulation::USUAL
        },
        "Bursty",
    ),
    (
        Simulation {
            ttft_ms: 1_500,
            tokens_per_s: 3,
            ..Simulation::USUAL
        },
        "Slow",
    ),
];

#[derive(Clone, Copy)]
pub struct Source {
    /// The name of the real model, if the demo has one.
    pub model: StoredValue<Option<String>>,
    pub is_simulated: RwSignal<bool>,
    pub simulation: RwSignal<Simulation>,
}

impl Source {
    pub fn new(model: Option<String>) -> Self {
        let is_simulated = kept("chat is simulated", false);
        if model.is_none() {
            is_simulated.set(true);
        }
        Self {
            is_simulated,
            model: StoredValue::new(model),
            simulation: kept("chat simulation", PRESETS[0].0),
        }
    }

    /// The real model, if the next answer comes from it.
    pub fn chosen_model(&self) -> Option<String> {
        self.model.get_value().filter(|_| !self.is_simulated.get())
    }

    pub fn url(&self) -> String {
        if !self.is_simulated.get_untracked() {
            return model::RELAY.into();
        }
        let mut simulation = self.simulation.get_untracked();
        let pairs = Simulation::KNOBS
            .iter()
            .map(|knob| format!("{}={}", knob.scale.name, (knob.field)(&mut simulation)));
        format!(
            "{}?{}",
            model::SIMULATION,
            pairs.collect::<Vec<_>>().join("&")
        )
    }
}
