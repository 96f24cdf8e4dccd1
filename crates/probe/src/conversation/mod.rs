//! What the probe says to a model: a made-up coding session of any size, or a short question.

mod scale;
mod step;
mod tools;

use std::ops::Range;

use firstink_net::random_id;
pub use scale::TokenScale;
use step::{CALL_CHARS, Step};
pub use tools::{TOOL_ORDERS, Tool};

const SYSTEM_PROMPT: &str = "You are a coding agent in a Python repository. Read before you edit.";
const TASK: &str = "Invoices are a cent off. Find out why.";

pub const SHORT_QUESTION: &str = "Call no tool. Say in one short sentence what you see.";
pub const JSON_QUESTION: &str =
    r#"Call no tool. Answer with a JSON object that has one short "summary"."#;
pub const TINY_QUESTION: &str = "Say hello in one word.";
pub const LONG_QUESTION: &str =
    "Write a very long story about a lighthouse, with forty chapters. Do not stop early.";

const STEP_CHARS: usize = 800;

/// The steps that are appended are numbered from here, beyond any history.
const FIRST_APPENDED: u32 = 1_000_000;

/// A conversation that is not yet in the format of any API.
pub struct Conversation {
    /// The salt goes before the system prompt, and before the first tool's description.
    pub salt: String,
    pub system: String,
    pub tools: Vec<&'static Tool>,
    pub turns: Vec<Turn>,
    pub cache_key: Option<String>,
}

pub enum Turn {
    User(String),
    Step(Step),
}

/// A conversation before the model's tokenizer is known.
#[derive(Clone, Default)]
pub struct Prompt {
    /// Prompts with different salts share no prefix.
    salt: String,
    seed: u64,
    question: String,
    /// The tokens of a coding session before any step is appended. If `None`, the prompt is only the question.
    pub size: Option<u32>,
    /// Each of these steps is followed by the question, so that a longer range only adds to the end.
    pub appended: Range<u32>,
    pub tool_order: u32,
    pub has_timestamp: bool,
    pub cache_key: Option<String>,
}

/// A salt does not depend on the seed, because a second run would otherwise find the first in the cache.
pub fn salt() -> String {
    random_id()[..12].into()
}

impl Prompt {
    /// Makes a prompt that no cache has seen.
    pub fn fresh(seed: u64, size: Option<u32>, question: &str) -> Self {
        Self {
            salt: salt(),
            seed,
            size,
            question: question.into(),
            ..Self::default()
        }
    }

    pub fn with_steps(&self, appended: Range<u32>) -> Self {
        Self {
            appended,
            ..self.clone()
        }
    }

    pub fn history_chars(&self, scale: &TokenScale) -> usize {
        let chars = self.size.map_or(0, |tokens| scale.chars(tokens));
        if chars < CALL_CHARS { 0 } else { chars }
    }

    pub fn tokens(&self, scale: &TokenScale) -> u64 {
        let appended = self.appended.len() * (self.appended_chars() + self.question.len());
        match self.size {
            Some(_) => scale.tokens(self.history_chars(scale) + appended),
            None => 20 + self.question.len() as u64 / 4,
        }
    }

    pub fn conversation(&self, scale: &TokenScale) -> Conversation {
        let salt = self.salt.clone();
        let cache_key = self.cache_key.clone();
        if self.size.is_none() {
            return Conversation {
                salt,
                system: String::new(),
                tools: Vec::new(),
                turns: vec![self.question_turn()],
                cache_key,
            };
        }
        let system = if self.has_timestamp {
            format!("It is {:.6}. {SYSTEM_PROMPT}", jiff::Timestamp::now())
        } else {
            SYSTEM_PROMPT.into()
        };
        Conversation {
            salt,
            system,
            tools: tools::in_order(self.tool_order),
            turns: self.session_turns(scale),
            cache_key,
        }
    }

    fn session_turns(&self, scale: &TokenScale) -> Vec<Turn> {
        let mut turns = Vec::new();
        let history_chars = self.history_chars(scale);
        if history_chars == 0 {
            // Some chat templates refuse two user turns in a row.
            turns.push(Turn::User(format!("{TASK} {}", self.question)));
        } else {
            turns.push(Turn::User(TASK.into()));
            let step_count = history_chars.div_ceil(STEP_CHARS);
            for index in 0..step_count {
                let step = Step::new(self.seed, index as u32, history_chars / step_count);
                turns.push(Turn::Step(step));
            }
            turns.push(self.question_turn());
        }
        for index in self.appended.clone() {
            let step = Step::new(self.seed, FIRST_APPENDED + index, self.appended_chars());
            turns.push(Turn::Step(step));
            turns.push(self.question_turn());
        }
        turns
    }

    fn question_turn(&self) -> Turn {
        Turn::User(self.question.clone())
    }

    /// The size of an appended step. A small session grows by small steps, so that it stays near its size.
    /// A step has at least 64 tokens, because llama.cpp on a CPU takes longer over fewer than over a whole cold prompt.
    fn appended_chars(&self) -> usize {
        (self.size.unwrap_or(0) as usize / 50).clamp(CALL_CHARS + 130, STEP_CHARS)
    }
}
