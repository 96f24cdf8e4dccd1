//! How many characters of history make how many tokens for one model.

/// A straight line through two calibration requests, or a guess until they have been answered.
#[derive(Clone, Debug, Default)]
pub struct Scale {
    /// Characters of history, and the prompt's tokens.
    seen: Vec<(f64, f64)>,
}

/// The tokens of a conversation without history, and those that a character adds.
const GUESS: (f64, f64) = (300.0, 0.33);

impl Scale {
    pub fn see(&mut self, chars: usize, tokens: f64) {
        self.seen.push((chars as f64, tokens));
    }

    pub fn tokens(&self, chars: usize) -> u64 {
        let (base, per_char) = self.line();
        (base + per_char * chars as f64) as u64
    }

    pub fn chars(&self, tokens: u32) -> usize {
        let (base, per_char) = self.line();
        ((f64::from(tokens) - base) / per_char) as usize
    }

    fn line(&self) -> (f64, f64) {
        let [(few_chars, few), (many_chars, many)] = self.seen[..] else {
            return GUESS;
        };
        let per_char = (many - few) / (many_chars - few_chars);
        // A server that cuts prompts short, or invents its counts, must not make us send a huge one.
        if (0.08..2.0).contains(&per_char) {
            (few - per_char * few_chars, per_char)
        } else {
            GUESS
        }
    }
}
