//! The timing of a simulated answer.

use serde::Deserialize;

use crate::text;

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Scenario {
    pub ttft_ms: u32,
    /// The part of `ttft_ms` that is spent in a queue. The rest is prefill.
    pub queue_ms: u32,
    /// The size of the prompt, as the answer's usage reports it.
    pub input_tokens: u32,
    pub cached_tokens: u32,
    pub reasoning_tokens: u32,
    pub answer_tokens: u32,
    pub tokens_per_s: u32,
    /// The length of one pause early in the answer, while a reader has little text left to read.
    pub stall_ms: u32,
    /// How many tokens are held and then sent together.
    pub burst_tokens: u32,
}

impl Default for Scenario {
    fn default() -> Self {
        let answer_tokens = text::length(text::ANSWER);
        Self {
            ttft_ms: 600,
            queue_ms: 0,
            input_tokens: 0,
            cached_tokens: 0,
            reasoning_tokens: 0,
            answer_tokens,
            tokens_per_s: 40,
            stall_ms: 0,
            burst_tokens: 1,
        }
    }
}

/// The stall comes after this many tokens of the answer.
const TOKENS_BEFORE_STALL: u32 = 6;

impl Scenario {
    /// Names the first setting that is out of range.
    pub fn check(&self) -> Result<(), String> {
        for (name, value, range) in [
            ("ttft_ms", self.ttft_ms, 0..=300_000),
            ("queue_ms", self.queue_ms, 0..=self.ttft_ms),
            ("cached_tokens", self.cached_tokens, 0..=self.input_tokens),
            ("reasoning_tokens", self.reasoning_tokens, 0..=10_000),
            ("answer_tokens", self.answer_tokens, 1..=10_000),
            ("tokens_per_s", self.tokens_per_s, 1..=5_000),
            ("stall_ms", self.stall_ms, 0..=300_000),
            ("burst_tokens", self.burst_tokens, 1..=10_000),
        ] {
            if !range.contains(&value) {
                return Err(format!(
                    "{name} is {value}; it must be from {} to {}",
                    range.start(),
                    range.end()
                ));
            }
        }
        Ok(())
    }

    pub fn tokens(&self) -> u32 {
        self.reasoning_tokens + self.answer_tokens
    }

    /// When the token with this index is sent. The first is never held, so the TTFT is as set.
    pub fn due_ms(&self, token: u32) -> f64 {
        let last_of_burst = token
            .next_multiple_of(self.burst_tokens)
            .min(self.tokens() - 1);
        let stall_ms = if last_of_burst >= self.reasoning_tokens + TOKENS_BEFORE_STALL {
            self.stall_ms
        } else {
            0
        };
        f64::from(self.ttft_ms + stall_ms)
            + f64::from(last_of_burst) * 1000.0 / f64::from(self.tokens_per_s)
    }

    pub fn last_due_ms(&self) -> f64 {
        self.due_ms(self.tokens() - 1)
    }
}

#[cfg(test)]
mod tests {
    use super::Scenario;

    fn schedule(scenario: Scenario) -> Vec<f64> {
        (0..scenario.tokens())
            .map(|token| scenario.due_ms(token))
            .collect()
    }

    const STEADY: Scenario = Scenario {
        ttft_ms: 100,
        queue_ms: 0,
        input_tokens: 0,
        cached_tokens: 0,
        reasoning_tokens: 0,
        answer_tokens: 8,
        tokens_per_s: 100,
        stall_ms: 0,
        burst_tokens: 1,
    };

    #[test]
    fn a_stall_delays_the_rest_of_the_answer() {
        let expected = [100.0, 110.0, 120.0, 130.0, 140.0, 150.0, 660.0, 670.0];
        assert_eq!(
            schedule(Scenario {
                stall_ms: 500,
                ..STEADY
            }),
            expected
        );
    }

    #[test]
    fn bursts_keep_the_ttft_and_the_average_pace() {
        let expected = [100.0, 130.0, 130.0, 130.0, 160.0, 160.0, 160.0, 170.0];
        assert_eq!(
            schedule(Scenario {
                burst_tokens: 3,
                ..STEADY
            }),
            expected
        );
    }

    #[test]
    fn a_setting_out_of_range_is_named() {
        let error = Scenario {
            tokens_per_s: 0,
            ..STEADY
        }
        .check()
        .unwrap_err();
        assert_eq!(error, "tokens_per_s is 0; it must be from 1 to 5000");
    }
}
