//! The timing of a simulated stream.

use serde::{Deserialize, Serialize};

use crate::numeric_setting;
use crate::numeric_setting::NumericSetting;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scenario {
    /// The time to the first token, without the time that reading `prompt_tokens` takes.
    pub ttft_ms: u32,
    pub tokens_per_s: u32,
    pub reasoning_tokens: u32,
    /// The reasoning takes its time and is not sent.
    pub hides_reasoning: bool,
    /// The text is cut or repeated to this length. With 0 it is as written.
    pub answer_tokens: u32,
    /// Tokens are sent this many at a time. A burst is sent when its first token is due.
    pub burst_tokens: u32,
    pub stall_ms: u32,
    /// Tokens of the answer before the stall.
    pub stall_after: u32,
    /// A proxy passes tokens on only when it has this many, or the last.
    pub held_tokens: u32,
    /// How much of the answer comes before an error. With 100 there is none.
    pub sent_percent: u32,
    pub prompt_tokens: u32,
    pub prefill_per_s: u32,
    /// How much of the prompt a warm pane has cached.
    pub cached_percent: u32,
    /// An agent's calls before the one that answers.
    pub tool_steps: u32,
    pub step_tokens: u32,
}

impl Default for Scenario {
    fn default() -> Self {
        Self {
            ttft_ms: 500,
            tokens_per_s: 60,
            reasoning_tokens: 0,
            hides_reasoning: false,
            answer_tokens: 0,
            burst_tokens: 1,
            stall_ms: 0,
            stall_after: 8,
            held_tokens: 0,
            sent_percent: 100,
            prompt_tokens: 0,
            prefill_per_s: 20_000,
            cached_percent: 95,
            tool_steps: 0,
            step_tokens: 60,
        }
    }
}

impl Scenario {
    pub const GROUPS: &[(&str, &[NumericSetting<Self>])] = &[
        (
            "Model",
            &[
                numeric_setting!(ttft_ms, "Time to first token", "ms", 0..=300_000, slider 10_000, step 50),
                numeric_setting!(tokens_per_s, "Pace", "tokens/s", 1..=2000, slider 200, step 1),
                numeric_setting!(answer_tokens, "Length (0: as written)", "tokens", 0..=8000, slider 4000, step 10),
                numeric_setting!(reasoning_tokens, "Reasoning", "tokens", 0..=128_000, slider 2000, step 10),
            ],
        ),
        (
            "Trouble on the way",
            &[
                numeric_setting!(burst_tokens, "Bursts of", "tokens", 1..=1000, slider 60, step 1),
                numeric_setting!(stall_ms, "One stall of", "ms", 0..=300_000, slider 10_000, step 100),
                numeric_setting!(stall_after, "The stall comes after", "tokens", 1..=8000, slider 200, step 1),
                numeric_setting!(held_tokens, "A proxy holds", "tokens", 0..=30_000, slider 400, step 5),
                numeric_setting!(sent_percent, "Sent before an error", "%", 0..=100, slider 100, step 5),
            ],
        ),
        (
            "Long prompt",
            &[
                numeric_setting!(prompt_tokens, "Prompt", "tokens", 0..=1_000_000, slider 200_000, step 1000),
                numeric_setting!(prefill_per_s, "Read at", "tokens/s", 1000..=1_000_000, slider 50_000, step 1000),
                numeric_setting!(cached_percent, "Cached when warm", "%", 0..=100, slider 100, step 1),
            ],
        ),
        (
            "Agent",
            &[
                numeric_setting!(tool_steps, "Steps before the answer", "", 0..=19, slider 19, step 1),
                numeric_setting!(step_tokens, "Each step", "tokens", 1..=8000, slider 1000, step 1),
            ],
        ),
    ];

    /// The time from a request to its first token.
    pub fn first_token_ms(&self, cache: PromptCache) -> f64 {
        let uncached_share = match cache {
            PromptCache::Cold => 1.0,
            PromptCache::Warm => 1.0 - f64::from(self.cached_percent) / 100.0,
        };
        let uncached_tokens = f64::from(self.prompt_tokens) * uncached_share;
        let prefill_ms = uncached_tokens * 1000.0 / f64::from(self.prefill_per_s);
        f64::from(self.ttft_ms) + prefill_ms
    }
}

/// Whether the model has the prompt cached.
#[derive(Clone, Copy)]
pub enum PromptCache {
    Cold,
    Warm,
}

pub struct Preset {
    pub name: &'static str,
    change: fn(&mut Scenario),
}

impl Preset {
    pub fn scenario(&self) -> Scenario {
        let mut scenario = Scenario::default();
        (self.change)(&mut scenario);
        scenario
    }
}

pub const PRESETS: &[Preset] = &[
    Preset {
        name: "Reasoning model",
        change: |scenario| scenario.reasoning_tokens = 200,
    },
    Preset {
        name: "Hidden reasoning",
        change: |scenario| {
            scenario.reasoning_tokens = 200;
            scenario.hides_reasoning = true;
        },
    },
    Preset {
        name: "Fast chat",
        change: |scenario| {
            scenario.ttft_ms = 350;
            scenario.tokens_per_s = 90;
        },
    },
    Preset {
        name: "120k cold and warm",
        change: |scenario| {
            scenario.ttft_ms = 350;
            scenario.prompt_tokens = 120_000;
        },
    },
    Preset {
        name: "Bursty",
        change: |scenario| scenario.burst_tokens = 20,
    },
    Preset {
        name: "3 s stall",
        change: |scenario| scenario.stall_ms = 3000,
    },
    Preset {
        name: "Buffering proxy",
        change: |scenario| scenario.held_tokens = 30_000,
    },
    Preset {
        name: "Error midway",
        change: |scenario| scenario.sent_percent = 50,
    },
    Preset {
        name: "Agent steps",
        change: |scenario| {
            scenario.ttft_ms = 400;
            scenario.tool_steps = 4;
        },
    },
];
