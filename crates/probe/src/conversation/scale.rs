//! Converts between characters of history and prompt tokens, for one model.

use std::ops::Range;

/// A straight line through two calibration requests, or a guess until they have been answered.
#[derive(Clone, Debug, Default)]
pub struct TokenScale {
    samples: Vec<Sample>,
}

#[derive(Clone, Copy, Debug)]
struct Sample {
    history_chars: f64,
    prompt_tokens: f64,
}

struct Line {
    /// The tokens of a conversation without history.
    base_tokens: f64,
    tokens_per_char: f64,
}

const GUESS: Line = Line {
    base_tokens: 300.0,
    tokens_per_char: 0.33,
};

/// A server that cuts prompts short, or invents its counts, must not make the probe send a huge prompt.
const PLAUSIBLE_TOKENS_PER_CHAR: Range<f64> = 0.08..2.0;

impl TokenScale {
    pub fn add_sample(&mut self, history_chars: usize, prompt_tokens: f64) {
        self.samples.push(Sample {
            history_chars: history_chars as f64,
            prompt_tokens,
        });
    }

    pub fn tokens(&self, chars: usize) -> u64 {
        let line = self.line();
        (line.base_tokens + line.tokens_per_char * chars as f64) as u64
    }

    pub fn chars(&self, tokens: u32) -> usize {
        let line = self.line();
        ((f64::from(tokens) - line.base_tokens) / line.tokens_per_char) as usize
    }

    fn line(&self) -> Line {
        let [small, large] = self.samples[..] else {
            return GUESS;
        };
        let added_tokens = large.prompt_tokens - small.prompt_tokens;
        let added_chars = large.history_chars - small.history_chars;
        let tokens_per_char = added_tokens / added_chars;
        if !PLAUSIBLE_TOKENS_PER_CHAR.contains(&tokens_per_char) {
            return GUESS;
        }
        Line {
            base_tokens: small.prompt_tokens - tokens_per_char * small.history_chars,
            tokens_per_char,
        }
    }
}
