//! Where the next answer comes from.

use leptos::prelude::*;

/// One adjustable figure of the simulation.
pub struct Setting {
    pub parameter: &'static str,
    pub label: &'static str,
    pub unit: &'static str,
    pub min: u32,
    pub max: u32,
    pub step: u32,
}

pub const SETTINGS: [Setting; 5] = [
    Setting { parameter: "ttft_ms", label: "Time to first token", unit: "ms", min: 0, max: 10_000, step: 50 },
    Setting { parameter: "reasoning_tokens", label: "Reasoning", unit: "tokens", min: 0, max: 600, step: 1 },
    Setting { parameter: "tokens_per_s", label: "Pace", unit: "tokens/s", min: 1, max: 200, step: 1 },
    Setting { parameter: "stall_ms", label: "Stall", unit: "ms", min: 0, max: 10_000, step: 100 },
    Setting { parameter: "burst_tokens", label: "Tokens in a burst", unit: "", min: 1, max: 50, step: 1 },
];

/// A value for each of [`SETTINGS`].
pub type Scenario = [u32; SETTINGS.len()];

pub const PRESETS: [(&str, Scenario); 5] = [
    ("Thinks, then stalls", [800, 47, 40, 2_500, 1]),
    ("Fast", [250, 0, 90, 0, 1]),
    ("Long thinking", [500, 400, 60, 0, 1]),
    ("Bursty", [500, 0, 60, 0, 20]),
    ("Slow", [1_500, 0, 3, 0, 1]),
];

#[derive(Clone, Copy)]
pub struct Source {
    /// The name of the real model, if the demo has one.
    pub model: StoredValue<Option<String>>,
    pub is_simulated: RwSignal<bool>,
    pub scenario: RwSignal<Scenario>,
}

impl Source {
    pub fn new(model: Option<String>) -> Self {
        Self {
            is_simulated: RwSignal::new(model.is_none()),
            model: StoredValue::new(model),
            scenario: RwSignal::new(PRESETS[0].1),
        }
    }

    pub fn name(&self) -> String {
        self.model.get_value().filter(|_| !self.is_simulated.get()).unwrap_or_else(|| "Simulated".into())
    }

    pub fn url(&self) -> String {
        if !self.is_simulated.get_untracked() {
            return "demo/model/chat/completions".into();
        }
        let pairs = SETTINGS
            .iter()
            .zip(self.scenario.get_untracked())
            .map(|(setting, value)| format!("{}={value}", setting.parameter));
        format!("demo/simulated/chat/completions?{}", pairs.collect::<Vec<_>>().join("&"))
    }
}
