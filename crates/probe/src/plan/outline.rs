//! What a plan will cost.

use firstink_core::Field;
use serde::Serialize;

use crate::call::{Batch, Call};
use crate::patch::Arm;

/// The size of a plan. Tokens are a guess made before calibration, and count cached ones in full.
#[derive(Serialize)]
#[non_exhaustive]
pub struct Outline {
    /// How many requests will be sent.
    pub requests: usize,
    /// The prompt tokens of all those requests.
    pub prompt_tokens: u64,
    /// The requests that `--max-requests` takes out.
    pub over_the_cap: usize,
    /// Each experiment's share, for each model.
    pub parts: Vec<OutlineRow>,
    /// What each arm of `ab` sets.
    pub arms: Vec<String>,
}

/// One experiment on one model.
#[derive(Serialize)]
#[non_exhaustive]
pub struct OutlineRow {
    /// The endpoint's name.
    pub channel: String,
    /// The model, or `None` if a log names it.
    pub model: Option<String>,
    /// The experiment's name.
    pub experiment: String,
    /// The number of requests, including those that prime and warm up.
    pub requests: usize,
    /// The prompt tokens of all those requests.
    pub prompt_tokens: u64,
}

impl Outline {
    pub(super) fn new(batches: &[Batch], arms: &[Arm], over_the_cap: usize) -> Self {
        let mut parts: Vec<OutlineRow> = Vec::new();
        for call in batches.iter().flat_map(|batch| &batch.calls) {
            let part = match parts.iter().rposition(|part| part.covers(call)) {
                Some(index) => &mut parts[index],
                None => parts.push_mut(OutlineRow::empty_for(call)),
            };
            part.requests += 1;
            part.prompt_tokens += call.estimated_tokens();
        }
        let arms = arms
            .iter()
            .map(|arm| format!("{} sets {}.", arm.name, arm.patch.describe()))
            .collect();
        Self {
            requests: parts.iter().map(|part| part.requests).sum(),
            prompt_tokens: parts.iter().map(|part| part.prompt_tokens).sum(),
            over_the_cap,
            parts,
            arms,
        }
    }
}

impl OutlineRow {
    fn empty_for(call: &Call) -> Self {
        Self {
            channel: call.target.endpoint.channel.clone(),
            model: call.target.model.clone(),
            experiment: experiment_of(call).into(),
            requests: 0,
            prompt_tokens: 0,
        }
    }

    fn covers(&self, call: &Call) -> bool {
        self.channel == call.target.endpoint.channel
            && self.model == call.target.model
            && self.experiment == experiment_of(call)
    }
}

fn experiment_of(call: &Call) -> &str {
    call.labels.text(Field::Experiment).unwrap_or_default()
}
