//! What a plan will cost.

use firstink_core::Field;
use serde::Serialize;

use super::Plan;

/// The size of a plan. Tokens are a guess made before calibration, and count cached ones in full.
#[derive(Serialize)]
#[non_exhaustive]
pub struct Outline {
    /// How many will be sent.
    pub requests: usize,
    /// Of all of them.
    pub prompt_tokens: u64,
    /// The requests that `--max-requests` takes out.
    pub over_the_cap: usize,
    /// Each experiment's share, for each model.
    pub parts: Vec<Part>,
    /// What each arm of `ab` sets.
    pub arms: Vec<String>,
}

/// One experiment on one model.
#[derive(Serialize)]
#[non_exhaustive]
pub struct Part {
    /// The endpoint.
    pub channel: String,
    /// `None` where a log names it.
    pub model: Option<String>,
    /// Its name.
    pub experiment: String,
    /// With those that prime and warm up.
    pub requests: usize,
    /// Of all of them.
    pub prompt_tokens: u64,
}

impl Plan {
    /// Sends nothing.
    pub fn outline(&self) -> Outline {
        let mut parts: Vec<Part> = Vec::new();
        for call in self.batches.iter().flat_map(|batch| &batch.calls) {
            let (channel, model) = (
                call.target.endpoint.channel.clone(),
                call.target.model.clone(),
            );
            let (experiment, tokens) = (
                call.labels
                    .text(Field::Experiment)
                    .unwrap_or_default()
                    .to_owned(),
                call.tokens(),
            );
            match parts.iter_mut().rfind(|it| {
                (&it.channel, &it.model, &it.experiment) == (&channel, &model, &experiment)
            }) {
                Some(part) => {
                    (part.requests, part.prompt_tokens) =
                        (part.requests + 1, part.prompt_tokens + tokens)
                }
                None => parts.push(Part {
                    channel,
                    model,
                    experiment,
                    requests: 1,
                    prompt_tokens: tokens,
                }),
            }
        }
        let arms = self
            .common
            .tweaks
            .arms
            .iter()
            .map(|(name, tweak)| format!("{name} sets {}.", tweak.describe()));
        Outline {
            requests: parts.iter().map(|part| part.requests).sum(),
            prompt_tokens: parts.iter().map(|part| part.prompt_tokens).sum(),
            over_the_cap: self.cut,
            parts,
            arms: arms.collect(),
        }
    }
}
