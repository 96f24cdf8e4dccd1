//! Controlled experiments against a model's endpoint, timed by the same core as every other vantage point.
//!
//! A [`Plan`] is written whole before anything is sent, so a dry run and a cap see just what a run does.
//! Running it gives records, and a [`Summary`] is made from records alone.

mod api;
mod call;
mod complaint;
mod connection;
mod connector;
mod conversation;
mod endpoint;
mod errands;
mod exchange;
mod failure;
mod limit;
mod log;
mod plan;
mod pool;
mod proxy;
mod redact;
mod refusals;
mod run;
mod summary;
mod tweak;

pub use call::Row;
pub use endpoint::Access;
pub use errands::{CacheCheck, Listed, check_cache, list_models};
pub use log::{Break, Cause, Log, Step};
pub use plan::{Outline, Part, Plan, Settings, tokens};
pub use summary::{Cell, Difference, Fit, Jump, Labels, RoundTrip, Summary};

/// Why the probe cannot do what was asked. The message holds no key and no text of a log.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Invalid(String);

impl From<String> for Invalid {
    fn from(message: String) -> Self {
        Self(message)
    }
}

impl From<&str> for Invalid {
    fn from(message: &str) -> Self {
        Self(message.into())
    }
}

/// Splits `NAME=VALUE`, if what stands before the first `=` is a plain name.
fn named(text: &str) -> (Option<&str>, &str) {
    let is_plain = |name: &str| {
        !name.is_empty()
            && name
                .chars()
                .all(|it| it.is_alphanumeric() || "-_.".contains(it))
    };
    text.split_once('=')
        .filter(|(name, _)| is_plain(name))
        .map_or((None, text), |(name, value)| (Some(name), value))
}
