use serde::{Deserialize, Serialize};

use crate::lab::setup::Scenario;
use crate::numeric_setting;
use crate::numeric_setting::NumericSetting;
use crate::timeline::Stretch;

/// Calls of a model, one after the other.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Workload {
    steps: u32,
    tokens: u32,
    tokens_per_s: u32,
    ttft_ms: u32,
}

/// What a workload's tokens are spent on.
#[derive(Clone, Copy, PartialEq)]
pub enum WorkloadKind {
    Reasoning,
    Agent,
}

const PACE: NumericSetting<Workload> =
    numeric_setting!(tokens_per_s, "Pace", "tokens/s", 1..=2000, slider 200, step 1);
const TTFT: NumericSetting<Workload> =
    numeric_setting!(ttft_ms, "Time to first token", "ms", 0..=300_000, slider 5000, step 50);

impl Workload {
    pub const REASONING: Self = Self {
        steps: 1,
        tokens: 1_500,
        tokens_per_s: 60,
        ttft_ms: 500,
    };
    pub const REASONING_SETTINGS: &[NumericSetting<Self>] = &[
        numeric_setting!(tokens, "Reasoning", "tokens", 0..=128_000, slider 32_000, step 50),
        PACE,
        TTFT,
    ];

    pub const AGENT: Self = Self {
        steps: 6,
        tokens: 400,
        tokens_per_s: 30,
        ttft_ms: 400,
    };
    pub const AGENT_SETTINGS: &[NumericSetting<Self>] = &[
        numeric_setting!(steps, "Steps", "", 1..=20, slider 20, step 1),
        numeric_setting!(tokens, "Each step", "tokens", 1..=8000, slider 2000, step 1),
        PACE,
        TTFT,
    ];

    fn step_ms(self) -> f64 {
        f64::from(self.ttft_ms) + f64::from(self.tokens) * 1000.0 / f64::from(self.tokens_per_s)
    }

    pub fn total_ms(self) -> f64 {
        f64::from(self.steps) * self.step_ms()
    }

    pub fn ttft_percent(self) -> f64 {
        100.0 * f64::from(self.ttft_ms) / self.step_ms().max(1.0)
    }

    pub fn stretches(self) -> Vec<Stretch> {
        let mut stretches = Vec::new();
        for step in 0..self.steps {
            let from_ms = f64::from(step) * self.step_ms();
            let first_token_ms = from_ms + f64::from(self.ttft_ms);
            stretches.push(Stretch {
                kind: "waiting",
                from_ms,
                to_ms: first_token_ms,
            });
            stretches.push(Stretch {
                kind: "thinking",
                from_ms: first_token_ms,
                to_ms: from_ms + self.step_ms(),
            });
        }
        stretches
    }

    /// Changes that one might make, each with the time that it saves.
    pub fn savings_ms(self) -> Vec<(&'static str, f64)> {
        let ttft_ms = f64::from(self.steps * self.ttft_ms);
        let mut savings = vec![
            ("Half the time to first token", ttft_ms / 2.0),
            (
                "Half the tokens, or twice the pace",
                (self.total_ms() - ttft_ms) / 2.0,
            ),
        ];
        if self.steps > 1 {
            savings.push(("One step fewer", self.step_ms()));
        }
        savings
    }

    /// The scenario that plays this workload in the lab. An agent's last step is its answer.
    pub fn scenario(self, kind: WorkloadKind) -> Scenario {
        let Self {
            steps,
            tokens,
            tokens_per_s,
            ttft_ms,
        } = self;
        let usual = Scenario {
            ttft_ms,
            tokens_per_s,
            ..Scenario::default()
        };
        match kind {
            WorkloadKind::Reasoning => Scenario {
                reasoning_tokens: tokens,
                ..usual
            },
            WorkloadKind::Agent => Scenario {
                tool_steps: steps - 1,
                step_tokens: tokens,
                answer_tokens: tokens,
                ..usual
            },
        }
    }
}

/// Writes a time in seconds, with one decimal if it is under a minute.
pub fn seconds(ms: f64) -> String {
    let decimals = if ms < 60_000.0 { 1 } else { 0 };
    format!("{:.decimals$} s", ms / 1000.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lab::setup::Setup;
    use crate::lab::stream::Streams;

    #[test]
    fn the_two_examples_come_out_as_in_the_lab() {
        let played = |workload: Workload, kind| {
            Streams::of(&Setup {
                scenario: workload.scenario(kind),
                ..Setup::default()
            })
            .shared()
            .clone()
        };
        assert_eq!(seconds(Workload::REASONING.total_ms()), "25.5 s");
        assert_eq!(
            played(Workload::REASONING, WorkloadKind::Reasoning)
                .first_answer_ms()
                .map(f64::round),
            Some(25_500.0)
        );
        assert_eq!(
            (
                seconds(Workload::AGENT.total_ms()),
                Workload::AGENT.ttft_percent().round()
            ),
            ("82 s".into(), 3.0)
        );
        assert_eq!(
            played(Workload::AGENT, WorkloadKind::Agent)
                .last_ms()
                .round(),
            82_400.0
        );
    }
}
