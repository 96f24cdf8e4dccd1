//! Controlled experiments against a model's endpoint, timed by the same core as every other vantage point.
//!
//! A [`Plan`] lists every request before any is sent, so a dry run and a cap see exactly what a run does.
//! Running the plan gives records, and a [`Summary`] is made from those records alone.

mod api;
mod call;
mod connection;
mod connector;
mod context;
mod conversation;
mod endpoint;
mod endpoint_args;
mod error;
mod error_message;
mod exchange;
mod failure;
mod flag;
mod log;
mod patch;
mod plan;
mod pool;
mod preflight;
mod proxy;
mod redact;
mod refusals;
mod request;
mod run;
mod send;
mod summary;
mod target;
mod token_limit;

pub use endpoint_args::EndpointArgs;
pub use error::ProbeError;
pub use log::{Break, Cause, Excerpts, Log, Step};
pub use plan::{Outline, OutlineRow, Plan, Settings, parse_tokens};
pub use preflight::{CacheCheck, ListedModel, check_cache, list_models};
pub use send::Row;
pub use summary::{Cell, Difference, Fit, Jump, Labels, RoundTrip, Summary};
