//! The flags that say which experiments to run, and how large.

use std::path::PathBuf;

use clap::ValueEnum;
use clap::builder::RangedI64ValueParser;

/// The flags of `probe run` that shape the plan.
#[derive(clap::Args)]
#[command(next_help_heading = "Experiments")]
pub struct Settings {
    /// The models to ask; CHANNEL=MODEL is for one endpoint only. A replay can keep its log's
    #[arg(long, alias = "model", value_name = "MODEL", num_args = 1.., value_delimiter = ',')]
    pub(super) models: Vec<String>,
    /// [default: baseline cold_warm; with --log, replay]
    #[arg(long, value_name = "NAME", num_args = 1.., value_delimiter = ',')]
    pub(super) experiments: Vec<Experiment>,
    /// Prompt tokens for cold_warm and length
    #[arg(long, value_name = "TOKENS", num_args = 1.., value_delimiter = ',', value_parser = parse_tokens)]
    #[arg(default_values = ["20000", "60000", "120000"])]
    pub(super) sizes: Vec<u32>,
    /// Prompt tokens for cache_break, parallel and ab [default: the middle one of --sizes]
    #[arg(long, value_name = "TOKENS", value_parser = parse_tokens)]
    break_size: Option<u32>,
    /// Tiny prompts, and as many model lists
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = at_least(0))]
    pub(super) baseline_n: u32,
    /// Cold calls at each size
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = at_least(0))]
    pub(super) cold_n: u32,
    /// Warm calls at each size, after one that primes the cache
    #[arg(long, value_name = "N", default_value_t = 15, value_parser = at_least(0))]
    pub(super) warm_n: u32,
    /// Calls for each variant of cache_break
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = at_least(1))]
    pub(super) cache_break_n: u32,
    /// [default: all]
    #[arg(long, value_name = "NAME", num_args = 1.., value_delimiter = ',')]
    pub(super) break_variants: Vec<Variant>,
    /// Calls at once on a primed prefix
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = at_least(1))]
    pub(super) parallel_width: u32,
    /// How often parallel does that
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = at_least(1))]
    pub(super) parallel_rounds: u32,
    /// The rungs of the concurrency ladder
    #[arg(long, value_name = "N", num_args = 1.., value_delimiter = ',', value_parser = at_least(1))]
    #[arg(default_values = ["1", "2", "4", "8", "16"])]
    pub(super) concurrency: Vec<u32>,
    /// Calls for each open stream, on each rung
    #[arg(long, value_name = "N", default_value_t = 6, value_parser = at_least(1))]
    pub(super) concurrency_rounds: u32,
    /// Calls at each size of length
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = at_least(1))]
    pub(super) length_n: u32,
    /// Calls of decode
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = at_least(1))]
    pub(super) decode_n: u32,
    /// Calls for each arm of ab
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = at_least(1))]
    pub(super) ab_n: u32,
    /// Give each call of ab a fresh prefix, not a primed one
    #[arg(long)]
    pub(super) ab_cold: bool,
    /// Calls before concurrency, length, decode and a cold ab, which count in no figure
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = at_least(0))]
    pub(super) warm_up: u32,
    /// Conversations to replay: JSON or JSON Lines of request bodies, one conversation in each file
    #[arg(long, value_name = "FILE", num_args = 1..)]
    pub log: Vec<PathBuf>,
    /// Put a salt before a log's system prompt, so that its first turn is cold in every run
    #[arg(long, requires = "log")]
    pub(super) replay_salt: bool,
    /// What to ask, in place of the built-in questions
    #[arg(long, value_name = "TEXT")]
    pub(super) prompt: Option<String>,
    /// The longest answer [default: 256; a log's own]
    #[arg(long, value_name = "N", value_parser = at_least(1))]
    pub(super) max_tokens: Option<u32>,
    /// Decides the conversation's text and the order of the calls
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub(super) seed: u64,
    /// A label for where this machine is
    #[arg(long, value_name = "NAME")]
    pub(super) region: Option<String>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
#[value(rename_all = "snake_case")]
pub enum Experiment {
    Baseline,
    ColdWarm,
    CacheBreak,
    Parallel,
    Concurrency,
    Length,
    Decode,
    Ab,
    Replay,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
#[value(rename_all = "snake_case")]
pub enum Variant {
    Stable,
    Timestamp,
    ReorderedUnique,
    StableKey,
    ChangingKey,
}

impl Settings {
    pub(super) fn chosen_experiments(&self) -> Vec<Experiment> {
        if !self.experiments.is_empty() {
            self.experiments.clone()
        } else if !self.log.is_empty() {
            vec![Experiment::Replay]
        } else {
            vec![Experiment::Baseline, Experiment::ColdWarm]
        }
    }

    pub(super) fn break_size(&self) -> u32 {
        let mut sizes = self.sizes.clone();
        sizes.sort_unstable();
        let middle_size = sizes[(sizes.len() - 1) / 2];
        self.break_size.unwrap_or(middle_size)
    }
}

/// The name of a value as flags and records spell it, such as `cold_warm`.
pub fn value_name(value: impl ValueEnum) -> String {
    value
        .to_possible_value()
        .map(|value| value.get_name().to_owned())
        .unwrap_or_default()
}

fn at_least(min: i64) -> RangedI64ValueParser<u32> {
    RangedI64ValueParser::new().range(min..=100_000)
}

/// Reads a number of tokens, such as 800 or 20k.
pub fn parse_tokens(text: &str) -> Result<u32, &'static str> {
    let tokens = match text.strip_suffix(['k', 'K']) {
        Some(digits) => digits.parse::<f64>().map(|thousands| thousands * 1e3),
        None => text.parse(),
    };
    match tokens {
        Ok(tokens @ 1.0..=1e7) => Ok(tokens as u32),
        _ => Err("give a number of tokens from 1 to 10000k, such as 800 or 20k"),
    }
}
