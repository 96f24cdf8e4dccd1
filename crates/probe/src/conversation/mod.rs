//! What the probe says to a model: a made-up coding session of any size, or a short question.

mod scale;
mod step;
mod tools;

use std::ops::Range;

use firstink_net::random_id;
pub use scale::Scale;
use step::{CALL_CHARS, Step};
pub use tools::{ORDERS, Tool};

const ROLE: &str = "You are a coding agent in a Python repository. Read before you edit.";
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

/// In no API's words yet.
pub struct Conversation {
    /// It goes before the system prompt, and before the first tool's description.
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
    /// The tokens of a coding session before any step is appended. Without it there is only the question.
    pub size: Option<u32>,
    /// Each of these steps is followed by the question, so that a longer range only adds to the end.
    pub appended: Range<u32>,
    pub tool_order: u32,
    pub tells_time: bool,
    pub cache_key: Option<String>,
}

/// Unlike all else it does not follow the seed, or a second run would find the first in the cache.
pub fn salt() -> String {
    random_id()[..12].into()
}

impl Prompt {
    /// One that no cache has seen.
    pub fn fresh(seed: u64, size: Option<u32>, question: &str) -> Self {
        Self {
            salt: salt(),
            seed,
            size,
            question: question.into(),
            ..Self::default()
        }
    }

    pub fn with(&self, appended: Range<u32>) -> Self {
        Self {
            appended,
            ..self.clone()
        }
    }

    pub fn history_chars(&self, scale: &Scale) -> usize {
        let chars = self.size.map_or(0, |tokens| scale.chars(tokens));
        if chars < CALL_CHARS { 0 } else { chars }
    }

    pub fn tokens(&self, scale: &Scale) -> u64 {
        let appended = self.appended.len() * (self.appended_chars() + self.question.len());
        match self.size {
            Some(_) => scale.tokens(self.history_chars(scale) + appended),
            None => 20 + self.question.len() as u64 / 4,
        }
    }

    pub fn conversation(&self, scale: &Scale) -> Conversation {
        let question = || Turn::User(self.question.clone());
        let (salt, cache_key) = (self.salt.clone(), self.cache_key.clone());
        if self.size.is_none() {
            return Conversation {
                salt,
                system: String::new(),
                tools: Vec::new(),
                turns: vec![question()],
                cache_key,
            };
        }
        let time = if self.tells_time {
            format!("It is {:.6}. ", jiff::Timestamp::now())
        } else {
            String::new()
        };
        let chars = self.history_chars(scale);
        let count = chars.div_ceil(STEP_CHARS);
        let history =
            (0..count).map(|index| Turn::Step(Step::new(self.seed, index as u32, chars / count)));
        let appended = (self.appended.clone()).flat_map(|index| {
            [
                Turn::Step(Step::new(
                    self.seed,
                    FIRST_APPENDED + index,
                    self.appended_chars(),
                )),
                question(),
            ]
        });
        // Some chat templates refuse two turns of the user's in a row.
        let opening = if count == 0 {
            format!("{TASK} {}", self.question)
        } else {
            TASK.into()
        };
        let turns = [Turn::User(opening)]
            .into_iter()
            .chain(history)
            .chain((count > 0).then(question))
            .chain(appended);
        Conversation {
            salt,
            system: format!("{time}{ROLE}"),
            tools: tools::in_order(self.tool_order),
            turns: turns.collect(),
            cache_key,
        }
    }

    /// A small session grows by small steps, or it would soon be of another size. But they have 64 tokens
    /// at least: llama.cpp on a CPU takes longer over fewer than over a whole cold prompt.
    fn appended_chars(&self) -> usize {
        (self.size.unwrap_or(0) as usize / 50).clamp(CALL_CHARS + 130, STEP_CHARS)
    }
}
