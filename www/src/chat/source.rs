//! Where the next answer comes from.

use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use crate::model;
use crate::numeric_setting;
use crate::numeric_setting::NumericSetting;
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
    pub const SETTINGS: &[NumericSetting<Self>] = &[
        numeric_setting!(ttft_ms, "Time to first token", "ms", 0..=10_000, slider 10_000, step 50),
        numeric_setting!(reasoning_tokens, "Reasoning", "tokens", 0..=600, slider 600, step 1),
        numeric_setting!(tokens_per_s, "Pace", "tokens/s", 1..=200, slider 200, step 1),
        numeric_setting!(stall_ms, "Stall", "ms", 0..=10_000, slider 10_000, step 100),
        numeric_setting!(burst_tokens, "Bursts of", "tokens", 1..=50, slider 50, step 1),
    ];

    const BASE: Self = Self {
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
            ..Simulation::BASE
        },
        "Fast",
    ),
    (
        Simulation {
            reasoning_tokens: 400,
            ..Simulation::BASE
        },
        "Long thinking",
    ),
    (
        Simulation {
            burst_tokens: 20,
            ..Simulation::BASE
        },
        "Bursty",
    ),
    (
        Simulation {
            ttft_ms: 1_500,
            tokens_per_s: 3,
            ..Simulation::BASE
        },
        "Slow",
    ),
];

#[derive(Clone, Copy)]
pub struct ChatSource {
    /// The name of the real model, if the demo has one.
    pub model: StoredValue<Option<String>>,
    pub is_simulated: RwSignal<bool>,
    pub simulation: RwSignal<Simulation>,
}

impl ChatSource {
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
        let model = self.model.get_value()?;
        if self.is_simulated.get() {
            None
        } else {
            Some(model)
        }
    }

    pub fn url(&self) -> String {
        if !self.is_simulated.get_untracked() {
            return model::RELAY.into();
        }
        let mut simulation = self.simulation.get_untracked();
        let mut parameters = Vec::new();
        for setting in Simulation::SETTINGS {
            let value = (setting.field)(&mut simulation);
            parameters.push(format!("{}={value}", setting.spec.name));
        }
        format!("{}?{}", model::SIMULATION, parameters.join("&"))
    }
}
