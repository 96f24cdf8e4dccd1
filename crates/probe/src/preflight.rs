//! The two questions to ask an endpoint before a run: which models it has, and whether it reports its cache.

use std::cell::RefCell;
use std::io;
use std::rc::Rc;

use firstink_core::{Field, Record};
use serde::Serialize;
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use crate::call::{Batch, Call, Work};
use crate::context::RunContext;
use crate::conversation::{Prompt, SHORT_QUESTION};
use crate::endpoint_args::EndpointArgs;
use crate::error::ProbeError;
use crate::patch::Arms;
use crate::plan::Plan;
use crate::send::Row;
use crate::target::Target;

const MAX_ANSWER_TOKENS: u32 = 16;

/// A model that an endpoint lists.
#[derive(Serialize)]
#[non_exhaustive]
pub struct ListedModel {
    /// The endpoint's name.
    pub channel: String,
    /// The model's name, as `--models` takes it.
    pub model: String,
}

/// The result of sending one request twice.
#[derive(Serialize)]
#[non_exhaustive]
pub struct CacheCheck {
    /// The endpoint's name.
    pub channel: String,
    /// Whether the second answer said how many tokens were cached, even if none were.
    pub reported: bool,
    /// Whether half of the second prompt or more was cached.
    pub hit: bool,
    /// The two records.
    pub calls: Vec<Record>,
}

/// Asks each endpoint for its models.
pub async fn list_models(args: &EndpointArgs) -> Result<Vec<ListedModel>, ProbeError> {
    let mut all = Vec::new();
    for row in send_to_each(args, None, &[Work::ListModels]).await? {
        let channel = channel_of(&row);
        let json: Value = serde_json::from_str(&row.text).unwrap_or_default();
        let places = [&json["data"], &json["models"], &json];
        let Some(models) = places.into_iter().find_map(Value::as_array) else {
            let message = format!("{channel} answered with no list of models; check --base-url");
            return Err(message.into());
        };
        for model in models {
            if let Some(name) = model["id"].as_str().or(model["name"].as_str()) {
                all.push(ListedModel {
                    channel: channel.into(),
                    model: name.into(),
                });
            }
        }
    }
    Ok(all)
}

/// Sends each endpoint a new prompt of about `size` tokens, twice.
pub async fn check_cache(
    args: &EndpointArgs,
    model: &str,
    size: u32,
) -> Result<Vec<CacheCheck>, ProbeError> {
    let seed = 1;
    let work = Work::Ask(Prompt::fresh(seed, Some(size), SHORT_QUESTION));
    let rows = send_to_each(args, Some(model), &[work.clone(), work]).await?;
    let (pairs, _) = rows.as_chunks();
    Ok(pairs.iter().map(CacheCheck::of).collect())
}

impl CacheCheck {
    fn of([first, second]: &[Row; 2]) -> Self {
        let input = second.record.number(Field::InputTokens);
        let cached = second.record.number(Field::CachedTokens);
        let hit = match (input, cached) {
            (Some(input), Some(cached)) => cached > 0.0 && cached * 2.0 >= input,
            _ => false,
        };
        Self {
            channel: channel_of(second).into(),
            reported: cached.is_some(),
            hit,
            calls: vec![first.record.clone(), second.record.clone()],
        }
    }
}

/// Sends all of `works` to one endpoint after another, and stops at the first failure.
async fn send_to_each(
    args: &EndpointArgs,
    model: Option<&str>,
    works: &[Work],
) -> Result<Vec<Row>, ProbeError> {
    let endpoints = args.endpoints()?;
    let patches = args.patches(Arms::Forbidden)?;
    let context = RunContext::new(&endpoints, patches, args.timeout, Some(MAX_ANSWER_TOKENS));
    let mut batches = Vec::new();
    for endpoint in &endpoints {
        for work in works {
            let target = Target::new(endpoint, model);
            batches.push(Batch::single(Call::new(&target, "", work.clone())));
        }
    }

    let rows = Rc::new(RefCell::new(Vec::new()));
    let collected = rows.clone();
    let on_row = move |row: Row| {
        if let Some(message) = &row.error_message {
            return Err(io::Error::other(format!("{}: {message}", channel_of(&row))));
        }
        collected.borrow_mut().push(row);
        Ok(())
    };
    Plan::from_batches(context, batches)
        .run(&CancellationToken::new(), on_row)
        .await
        .map_err(|error| error.to_string())?;
    Ok(rows.take())
}

fn channel_of(row: &Row) -> &str {
    row.record.text(Field::Channel).unwrap_or_default()
}
