//! Token counts. In a record the input includes the cached tokens and the output includes the
//! reasoning, whichever way the provider counts.

use crate::json::Json;
use crate::{Field, Record};

#[derive(Default)]
pub(crate) struct Usage {
    pub input: Option<f64>,
    pub cached: Option<f64>,
    pub output: Option<f64>,
    pub reasoning: Option<f64>,
    pub cache_writes: Option<f64>,
    /// The provider's input count leaves out what was read from or written to the cache.
    pub cache_is_beside: bool,
    /// The provider's output count leaves out the reasoning.
    pub reasoning_is_beside: bool,
}

impl Usage {
    /// Takes the counts that `report` has. Later reports replace earlier ones, count by count.
    ///
    /// `paths` says where they stand, separated by spaces: input, cached, output, reasoning and
    /// cache writes. `-` stands for a count that the provider lacks.
    pub fn read(&mut self, report: Json, paths: &str) {
        self.read_paths(report, &mut paths.split_ascii_whitespace());
    }

    pub fn read_paths(&mut self, report: Json, paths: &mut dyn Iterator<Item = &str>) {
        for (count, path) in self.counts().into_iter().zip(paths) {
            *count = report.at(path).number().or(*count);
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

    /// Takes counts that already follow the record's rules.
    pub fn replace_with(&mut self, counts: &Record) {
        let fields = [
            Field::InputTokens,
            Field::CachedTokens,
            Field::OutputTokens,
            Field::ReasoningTokens,
        ];
        if let counts @ ([Some(_), ..] | [_, _, Some(_), _]) =
            fields.map(|field| counts.number(field))
        {
            let [input, cached, output, reasoning] = counts;
            *self = Self {
                input,
                cached,
                output,
                reasoning,
                ..Self::default()
            };
        }
    }

    pub fn write_to(&self, record: &mut Record) {
        let beside = |is_beside, count: Option<f64>| count.filter(|_| is_beside).unwrap_or(0.0);
        let cache = beside(self.cache_is_beside, self.cached)
            + beside(self.cache_is_beside, self.cache_writes);
        let reasoning = self.reasoning.filter(|_| self.reasoning_is_beside);
        record.measure(Field::InputTokens, self.input.map(|input| input + cache));
        record.measure(Field::CachedTokens, self.cached);
        record.measure(
            Field::OutputTokens,
            self.output
                .map(|output| output + reasoning.unwrap_or(0.0))
                .or(reasoning),
        );
        record.measure(Field::ReasoningTokens, self.reasoning);
    }
}
