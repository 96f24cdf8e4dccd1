//! HTTP that several commands share: serving, draining, and sending records to a collector.

mod base_url;
mod client;
mod collector;
mod error;
mod identity;
mod outbox;
mod series;
mod server;
mod shutdown;

pub use base_url::{BaseUrl, InvalidUrl};
pub use client::{Client, POOL_IDLE_TIMEOUT, client, client_without_pool, tls_config};
pub use collector::{Collector, Receipt, Rejected, SendError};
pub use error::causes;
pub use identity::{random_id, request_ids, unix_ms};
pub use outbox::{Outbox, OutboxCounts};
pub use series::{PROMETHEUS_TEXT, Series};
pub use server::{Peer, Protocols, serve};
pub use shutdown::Shutdown;
