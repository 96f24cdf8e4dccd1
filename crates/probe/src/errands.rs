//! The two questions to ask an endpoint before a run: which models it has, and whether it reports its cache.

use std::cell::RefCell;
use std::io;
use std::rc::Rc;

use firstink_core::Field;
use serde::Serialize;
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use crate::call::{Row, Target, Work};
use crate::conversation::{Prompt, SHORT_QUESTION};
use crate::plan::{Batch, Plan};
use crate::{Access, Invalid};

/// A model that an endpoint lists.
#[derive(Serialize)]
#[non_exhaustive]
pub struct Listed {
    /// The endpoint.
    pub channel: String,
    /// As `--models` takes it.
    pub model: String,
}

/// One request, sent twice.
#[derive(Serialize)]
#[non_exhaustive]
pub struct CacheCheck {
    /// The endpoint.
    pub channel: String,
    /// Whether the second answer said how many tokens were cached, even if none were.
    pub reported: bool,
    /// Whether half of the second prompt or more was cached.
    pub hit: bool,
    /// The two records.
    pub calls: Vec<firstink_core::Record>,
}

/// Asks each endpoint for its models.
pub async fn list_models(access: &Access) -> Result<Vec<Listed>, Invalid> {
    let mut all = Vec::new();
    for Row { record, text, .. } in send(access, None, &[Work::ListModels]).await? {
        let (channel, json) = (
            record.text(Field::Channel).unwrap_or_default(),
            serde_json::from_str(&text),
        );
        let json: Value = json.unwrap_or_default();
        let list = [&json["data"], &json["models"], &json]
            .into_iter()
            .find_map(Value::as_array);
        let list = list.ok_or_else(|| {
            format!("{channel} answered with no list of models; check --base-url")
        })?;
        let names = list
            .iter()
            .filter_map(|model| model["id"].as_str().or(model["name"].as_str()));
        all.extend(names.map(|model| Listed {
            channel: channel.into(),
            model: model.into(),
        }));
    }
    Ok(all)
}

/// Sends each endpoint a new prompt of about `size` tokens, twice.
pub async fn check_cache(
    access: &Access,
    model: &str,
    size: u32,
) -> Result<Vec<CacheCheck>, Invalid> {
    let work = Work::Ask(Prompt::fresh(1, Some(size), SHORT_QUESTION));
    let check = |rows: &[Row]| {
        let [input, cached] =
            [Field::InputTokens, Field::CachedTokens].map(|field| rows[1].record.number(field));
        CacheCheck {
            channel: rows[1]
                .record
                .text(Field::Channel)
                .unwrap_or_default()
                .into(),
            reported: cached.is_some(),
            hit: input
                .zip(cached)
                .is_some_and(|(input, cached)| cached > 0.0 && cached * 2.0 >= input),
            calls: rows.iter().map(|row| row.record.clone()).collect(),
        }
    };
    Ok(send(access, Some(model), &[work.clone(), work])
        .await?
        .chunks_exact(2)
        .map(check)
        .collect())
}

/// It stops at the first failure.
async fn send(access: &Access, model: Option<&str>, works: &[Work]) -> Result<Vec<Row>, Invalid> {
    let (endpoints, rows) = (access.endpoints()?, Rc::new(RefCell::new(Vec::new())));
    let calls = endpoints.iter().flat_map(|it| {
        works
            .iter()
            .map(|work| Target::new(it, model).call("", work.clone()))
    });
    let plan = Plan::of(
        access,
        &endpoints,
        access.tweaks(false)?,
        Some(16),
        calls.map(Batch::of_one).collect(),
    );
    let kept = rows.clone();
    let take = move |row: Row| {
        let failure = row.complaint.as_ref().map(|it| {
            format!(
                "{}: {it}",
                row.record.text(Field::Channel).unwrap_or_default()
            )
        });
        kept.borrow_mut().push(row);
        failure.map_or(Ok(()), |failure| Err(io::Error::other(failure)))
    };
    plan.run(&CancellationToken::new(), take)
        .await
        .map_err(|error| error.to_string())?;
    Ok(rows.take())
}
