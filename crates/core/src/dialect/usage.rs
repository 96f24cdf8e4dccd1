//! Token counts. In a record the input includes the cached tokens and the output includes the
//! reasoning, whichever way the provider counts.

use crate::json::Json;
use crate::record::{Field, Record};

/// Says where a provider's token counts are, for [`Usage::read`]. Each value is a path, or `"-"` for
/// a count that the provider lacks. The last two counts may be left out.
///
/// The paths are joined into one string, which takes less room in the kit than a struct would.
macro_rules! usage_paths {
    (
        input: $input:literal,
        cached: $cached:literal,
        output: $output:literal,
        $(reasoning: $reasoning:literal, $(cache_writes: $cache_writes:literal,)?)?
    ) => {
        concat!($input, " ", $cached, " ", $output $(, " ", $reasoning $(, " ", $cache_writes)?)?)
    };
}
pub(super) use usage_paths;

#[derive(Default)]
pub(crate) struct Usage {
    pub input: Option<f64>,
    pub cached: Option<f64>,
    pub output: Option<f64>,
    pub reasoning: Option<f64>,
    pub cache_writes: Option<f64>,
    /// The provider's input count leaves out what was read from or written to the cache.
    pub input_excludes_cache: bool,
    /// The provider's output count leaves out the reasoning.
    pub output_excludes_reasoning: bool,
}

impl Usage {
    /// Takes the counts that `report` has. Later reports replace earlier ones, count by count.
    /// `paths` comes from [`usage_paths`].
    pub fn read(&mut self, report: Json, paths: &str) {
        self.read_paths(report, &mut paths.split_ascii_whitespace());
    }

    /// Does the same with one path for each count, in the order of [`Self::counts`].
    pub fn read_paths(&mut self, report: Json, paths: &mut dyn Iterator<Item = &str>) {
        for (count, path) in self.counts().into_iter().zip(paths) {
            if let Some(number) = report.at(path).number() {
                *count = Some(number);
            }
        }
    }

    pub fn counts(&mut self) -> [&mut Option<f64>; 5] {
        [
            &mut self.input,
            &mut self.cached,
            &mut self.output,
            &mut self.reasoning,
            &mut self.cache_writes,
        ]
    }

    /// Takes counts that already follow the record's rules, if they have the input or the output.
    pub fn replace_with(&mut self, counts: &Record) {
        let replacement = Self {
            input: counts.number(Field::InputTokens),
            cached: counts.number(Field::CachedTokens),
            output: counts.number(Field::OutputTokens),
            reasoning: counts.number(Field::ReasoningTokens),
            ..Self::default()
        };
        if replacement.input.is_some() || replacement.output.is_some() {
            *self = replacement;
        }
    }

    pub fn write_to(&self, record: &mut Record) {
        record.measure(Field::InputTokens, self.input_with_cache());
        record.measure(Field::CachedTokens, self.cached);
        record.measure(Field::OutputTokens, self.output_with_reasoning());
        record.measure(Field::ReasoningTokens, self.reasoning);
    }

    fn input_with_cache(&self) -> Option<f64> {
        if !self.input_excludes_cache {
            return self.input;
        }
        let cache = self.cached.unwrap_or(0.0) + self.cache_writes.unwrap_or(0.0);
        Some(self.input? + cache)
    }

    fn output_with_reasoning(&self) -> Option<f64> {
        if self.output_excludes_reasoning
            && let Some(reasoning) = self.reasoning
        {
            return Some(self.output.unwrap_or(0.0) + reasoning);
        }
        self.output
    }
}
