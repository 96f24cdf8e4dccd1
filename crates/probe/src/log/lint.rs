//! Finds where each request of a log stops sharing its prefix with the one before.

use serde::Serialize;
use serde_json::Value;

use super::cause::Cause;
use super::compare::{Break, Comparison};
use super::prompt::{char_count, sections};
use super::read::LoggedRequest;

/// Whether the result of a lint may quote the log.
#[derive(Clone, Copy, PartialEq)]
pub enum Excerpts {
    /// Each difference between two texts comes with the text around it.
    Shown,
    /// The result holds no text of the log.
    Hidden,
}

/// One request, compared with the one before.
#[derive(Serialize)]
#[non_exhaustive]
pub struct Step {
    /// The request's number, counted from 1.
    pub request: usize,
    /// Where the request stands in the file.
    pub place: String,
    /// The share of the earlier prompt that this one starts with, by characters.
    pub shared: f64,
    /// `None` if the request only appends to the one before.
    #[serde(flatten)]
    pub broken: Option<Break>,
}

pub fn steps(requests: &[LoggedRequest], excerpts: Excerpts) -> Vec<Step> {
    let prompts: Vec<_> = requests
        .iter()
        .map(|request| sections(&request.body))
        .collect();
    let mut steps = Vec::new();
    for index in 1..requests.len() {
        let previous_body = &requests[index - 1].body;
        let body = &requests[index].body;
        let previous_prompt = &prompts[index - 1];

        let mut comparison = Comparison::default();
        let mut broken = previous_prompt
            .iter()
            .zip(&prompts[index])
            .find_map(|(before, now)| {
                let only_appends = before.name == "input" && server_has_history(body);
                let now = if only_appends { before } else { now };
                comparison.section(before.name, &before.json, &now.json)
            });
        if broken.is_none() && previous_body["prompt_cache_key"] != body["prompt_cache_key"] {
            broken = Some(Break::new("prompt_cache_key", Cause::CacheKey));
        }
        if excerpts == Excerpts::Hidden
            && let Some(broken) = &mut broken
        {
            broken.excerpts = None;
        }

        let total_chars: usize = previous_prompt
            .iter()
            .map(|section| char_count(&section.json))
            .sum();
        let shared = comparison.shared_chars as f64 / total_chars.max(1) as f64;
        steps.push(Step {
            request: index + 1,
            place: requests[index].place.clone(),
            shared: (shared * 1e3).floor() / 1e3,
            broken,
        });
    }
    steps
}

/// True if the server keeps the history, so that the body's `input` only adds to it.
fn server_has_history(body: &Value) -> bool {
    !body["previous_response_id"].is_null() || !body["conversation"].is_null()
}
