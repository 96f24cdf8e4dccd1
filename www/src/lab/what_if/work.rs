use serde::{Deserialize, Serialize};

use crate::knob;
use crate::knob::Knob;
use crate::lab::setup::Scenario;
use crate::timeline::Stretch;

/// Calls of a model, one after the other.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Work {
    steps: u32,
    tokens: u32,
    tokens_per_s: u32,
    ttft_ms: u32,
}

const PACE: Knob<Work> = knob!(tokens_per_s, "Pace", "tokens/s", 1..=2000, slider 200, step 1);
const TTFT: Knob<Work> =
    knob!(ttft_ms, "Time to first token", "ms", 0..=300_000, slider 5000, step 50);

impl Work {
    pub const REASONING: Self = Self {
        steps: 1,
        tokens: 1_500,
        tokens_per_s: 60,
        ttft_ms: 500,
    };
    pub const REASONING_KNOBS: &[Knob<Self>] = &[
        knob!(tokens, "Reasoning", "tokens", 0..=128_000, slider 32_000, step 50),
        PACE,
        TTFT,
    ];

    pub const AGENT: Self = Self {
        steps: 6,
        tokens: 400,
        tokens_per_s: 30,
        ttft_ms: 400,
    };
    pub const AGENT_KNOBS: &[Knob<Self>] = &[
        knob!(steps, "Steps", "", 1..=20, slider 20, step 1),
        knob!(tokens, "Each step", "tokens", 1..=8000, slider 2000, step 1),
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
        let step = |step| {
            let from_ms = f64::from(step) * self.step_ms();
            let first_ms = from_ms + f64::from(self.ttft_ms);
            [
                Stretch {
                    kind: "waiting",
                    from_ms,
                    to_ms: first_ms,
                },
                Stretch {
                    kind: "thinking",
                    from_ms: first_ms,
                    to_ms: from_ms + self.step_ms(),
                },
            ]
        };
        (0..self.steps).flat_map(step).collect()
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
        savings.extend((self.steps > 1).then_some(("One step fewer", self.step_ms())));
        savings
    }

    /// The same in the lab. An agent's last step is its answer.
    pub fn scenario(self, is_agent: bool) -> Scenario {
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
        if is_agent {
            return Scenario {
                tool_steps: steps - 1,
                step_tokens: tokens,
                answer_tokens: tokens,
                ..usual
            };
        }
        Scenario {
            reasoning_tokens: tokens,
            ..usual
        }
    }
}

/// Long waits need no decimal.
pub fn seconds(ms: f64) -> String {
    format!("{:.*} s", usize::from(ms < 60_000.0), ms / 1000.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lab::setup::Setup;
    use crate::lab::stream::Streams;

    #[test]
    fn the_two_examples_come_out_as_in_the_lab() {
        let played = |work: Work, is_agent| {
            Streams::of(&Setup {
                scenario: work.scenario(is_agent),
                ..Setup::default()
            })
            .shared()
            .clone()
        };
        assert_eq!(seconds(Work::REASONING.total_ms()), "25.5 s");
        assert_eq!(
            played(Work::REASONING, false)
                .first_answer_ms()
                .map(f64::round),
            Some(25_500.0)
        );
        assert_eq!(
            (
                seconds(Work::AGENT.total_ms()),
                Work::AGENT.ttft_percent().round()
            ),
            ("82 s".into(), 3.0)
        );
        assert_eq!(played(Work::AGENT, true).last_ms().round(), 82_400.0);
    }
}
