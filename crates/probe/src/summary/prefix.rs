//! Starts a finding or a warning with the model and the channel that it is about.

use super::cell::Cell;
use super::labels::Labels;

/// The prefix names a model or a channel only if the run has several.
pub struct Prefix {
    has_several_models: bool,
    has_several_channels: bool,
}

impl Prefix {
    pub fn for_run(cells: &[Cell]) -> Self {
        let labels = || cells.iter().map(|cell| &cell.labels);
        Self {
            has_several_models: labels().any(|other| other.model != cells[0].labels.model),
            has_several_channels: labels().any(|other| other.channel != cells[0].labels.channel),
        }
    }

    pub fn add_to(&self, sentences: Vec<String>, labels: &Labels) -> Vec<String> {
        let Labels { model, channel, .. } = labels;
        let prefix = match (self.has_several_models, self.has_several_channels) {
            (true, true) => format!("{model} on {channel}: "),
            (true, false) => format!("{model}: "),
            (false, true) => format!("{channel}: "),
            (false, false) => String::new(),
        };
        sentences
            .into_iter()
            .map(|sentence| format!("{prefix}{sentence}"))
            .collect()
    }
}
