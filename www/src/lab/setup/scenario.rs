//! The timing of a simulated stream.

use serde::{Deserialize, Serialize};

use crate::knob;
use crate::knob::Knob;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scenario {
    /// Without the time for `prompt_tokens`.
    pub ttft_ms: u32,
    pub tokens_per_s: u32,
    pub reasoning_tokens: u32,
    /// The reasoning takes its time and is not sent.
    pub hides_reasoning: bool,
    /// The text is cut or repeated to this length. With 0 it is as written.
    pub answer_tokens: u32,
    /// Tokens are sent this many at a time, and the first is not late.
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
    pub const GROUPS: &[(&str, &[Knob<Self>])] = &[
        (
            "Model",
            &[
                knob!(ttft_ms, "Time to first token", "ms", 0..=300_000, slider 10_000, step 50),
                knob!(tokens_per_s, "Pace", "tokens/s", 1..=2000, slider 200, step 1),
                knob!(answer_tokens, "Length (0: as written)", "tokens", 0..=8000, slider 4000, step 10),
                knob!(reasoning_tokens, "Reasoning", "tokens", 0..=128_000, slider 2000, step 10),
            ],
        ),
        (
            "Trouble on the way",
            &[
                knob!(burst_tokens, "Bursts of", "tokens", 1..=1000, slider 60, step 1),
                knob!(stall_ms, "One stall of", "ms", 0..=300_000, slider 10_000, step 100),
                knob!(stall_after, "The stall comes after", "tokens", 1..=8000, slider 200, step 1),
                knob!(held_tokens, "A proxy holds", "tokens", 0..=30_000, slider 400, step 5),
                knob!(sent_percent, "Sent before an error", "%", 0..=100, slider 100, step 5),
            ],
        ),
        (
            "Long prompt",
            &[
                knob!(prompt_tokens, "Prompt", "tokens", 0..=1_000_000, slider 200_000, step 1000),
                knob!(prefill_per_s, "Read at", "tokens/s", 1000..=1_000_000, slider 50_000, step 1000),
                knob!(cached_percent, "Cached when warm", "%", 0..=100, slider 100, step 1),
            ],
        ),
        (
            "Agent",
            &[
                knob!(tool_steps, "Steps before the answer", "", 0..=19, slider 19, step 1),
                knob!(step_tokens, "Each step", "tokens", 1..=8000, slider 1000, step 1),
            ],
        ),
    ];

    /// From a request to its first token.
    pub fn first_token_ms(&self, is_warm: bool) -> f64 {
        let uncached = f64::from(self.prompt_tokens)
            * if is_warm {
                1.0 - f64::from(self.cached_percent) / 100.0
            } else {
                1.0
            };
        f64::from(self.ttft_ms) + uncached * 1000.0 / f64::from(self.prefill_per_s)
    }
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
        change: |it| it.reasoning_tokens = 200,
    },
    Preset {
        name: "Hidden reasoning",
        change: |it| (it.reasoning_tokens, it.hides_reasoning) = (200, true),
    },
    Preset {
        name: "Fast chat",
        change: |it| (it.ttft_ms, it.tokens_per_s) = (350, 90),
    },
    Preset {
        name: "120k cold and warm",
        change: |it| (it.ttft_ms, it.prompt_tokens) = (350, 120_000),
    },
    Preset {
        name: "Bursty",
        change: |it| it.burst_tokens = 20,
    },
    Preset {
        name: "3 s stall",
        change: |it| it.stall_ms = 3000,
    },
    Preset {
        name: "Buffering proxy",
        change: |it| it.held_tokens = 30_000,
    },
    Preset {
        name: "Error midway",
        change: |it| it.sent_percent = 50,
    },
    Preset {
        name: "Agent steps",
        change: |it| (it.ttft_ms, it.tool_steps) = (400, 4),
    },
];
